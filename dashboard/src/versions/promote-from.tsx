import { Checkbox, NativeSelect, PasswordInput, Stack, TextInput } from '@mantine/core';
import { useState, type ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { labelOf, MODES } from './modes';
import { useViewer } from '../shell/viewer';
import { openAction } from '../ui/action';

const PROMOTE_FROM = graphql(`
  mutation PromoteFrom($input: AgentPromoteFromInput!) {
    agentPromoteFrom(input: $input) {
      version {
        number
      }
      userErrors {
        code
        message
      }
    }
  }
`);
const THERE = graphql(`
  query ServingThere($environment: String, $name: String!) {
    agent(environment: $environment, name: $name) {
      versions(first: 50) {
        nodes {
          number
          status
          note
          legacy
        }
      }
      activeVersion {
        number
        status
        note
        legacy
      }
    }
  }
`);

interface Target {
  environment: string;
  agent: string;
  expectedVersion: number;
}

export function openPromoteFrom(target: Target, saved: (number: number) => unknown): void {
  openAction({
    title: 'Promote from another environment',
    about: `Its files, lock and image become a new version of ${target.agent} in ${target.environment}. That runs under the authority and the secrets of ${target.environment}.`,
    fields: (
      <>
        <Origin name={target.agent} />
        <NativeSelect
          name="mode"
          label="Once it is here"
          data={MODES.map((mode, index) => ({ value: `${index}`, label: labelOf(mode) }))}
        />
        <Checkbox name="skipsRehearsal" label="Skip the rehearsal" />
        <TextInput name="reason" label="Reason" description="For the agent's history." />
      </>
    ),
    confirm: 'Promote',
    mutation: PROMOTE_FROM,
    input: (answers) => ({
      ...target,
      ...MODES[Number(answers.text('mode'))],
      from: answers.text('from'),
      fromKey: answers.optional('fromKey'),
      versionNumber: Number(answers.text('version')) || undefined,
      rehearse: !answers.checked('skipsRehearsal'),
      reason: answers.optional('reason'),
      wait: false,
    }),
    after: ({ version }) => version && saved(version.number),
  });
}

/** The admin sees the other environments. Anyone else names one, and gives a key of it. */
function Origin({ name }: { name: string }): ReactElement {
  const { isAdmin, environment, environments } = useViewer();
  const others = environments.filter((each) => each !== environment);
  const [from, setFrom] = useState(others[0] ?? '');
  if (isAdmin)
    return (
      <Stack>
        <NativeSelect
          name="from"
          label="From"
          data={others}
          value={from}
          onChange={({ target }) => setFrom(target.value)}
          data-autofocus
        />
        <VersionThere key={from} environment={from} name={name} />
      </Stack>
    );
  return (
    <Stack>
      <TextInput name="from" label="From" placeholder="staging" required data-autofocus />
      <PasswordInput
        name="fromKey"
        label="A key of that environment"
        description="With READ or DEPLOY."
        autoComplete="off"
        required
      />
      <TextInput
        name="version"
        label="Version"
        description="Its number there. Leave it empty for the one that is serving."
        pattern="[1-9][0-9]*"
        inputMode="numeric"
      />
    </Stack>
  );
}

function VersionThere(where: { environment: string; name: string }): ReactElement {
  const { data, error } = useData(THERE, where, { once: true });
  const { activeVersion: active, versions } = data?.agent ?? {};
  const others =
    versions?.nodes.filter(({ status }) => !['ACTIVE', 'BUILDING', 'FAILED'].includes(status)) ?? [];
  const options = [...(active ? [active] : []), ...others]
    .filter(({ legacy }) => !legacy)
    .map(({ number, status, note }) => ({
      value: `${number}`,
      label: `v${number}, ${status === 'ACTIVE' ? 'serving' : status.toLowerCase()}${note ? `: ${note}` : ''}`,
    }));
  const lack = data && options.length === 0 && `${where.environment} has no build of ${where.name}.`;
  return (
    <NativeSelect name="version" label="Version" data={options} error={error?.message ?? lack} required />
  );
}
