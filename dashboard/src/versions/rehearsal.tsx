import { Code, Group, NumberInput, SimpleGrid, Stack, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { refOf, useAgent, type AgentRef } from '../agents/current-agent';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { LogView } from '../code/log-view';
import { useViewer } from '../shell/viewer';
import { openAction, ScopedButton, SMALL } from '../ui/action';
import { dollars, duration, plural } from '../ui/format';
import { Pane } from '../ui/layout';
import { Problem } from '../ui/states';
import { Status } from '../ui/status';
import { Dim, TextLink } from '../ui/text';

const SIDE = graphql(`
  fragment RehearsalSide on RehearsalSide {
    output
    error {
      code
      message
    }
    calls {
      uses
      arguments
    }
    costUsd
    durationMs
  }
`);
export const CASE = graphql(
  `
    fragment RehearsalCase on RehearsalCase {
      verdict
      pinned
      mended
      details {
        runId
        reason
        log
        denials {
          uses
          message
        }
        recorded {
          ...RehearsalSide
        }
        rehearsed {
          ...RehearsalSide
        }
      }
    }
  `,
  [SIDE],
);
const REHEARSAL = graphql(
  `
    query Rehearsal($environment: String, $name: String!, $number: Int!) {
      agent(environment: $environment, name: $name) {
        version(number: $number) {
          rehearsal {
            runCount
            finishedAt
            waitingFor
            cases {
              ...RehearsalCase
            }
          }
        }
      }
    }
  `,
  [CASE],
);
const REHEARSE = graphql(`
  mutation Rehearse($input: AgentRehearseInput!) {
    agentRehearse(input: $input) {
      userErrors {
        code
        message
        field
      }
    }
  }
`);

type Case = ResultOf<typeof CASE>;

function openRehearse(ref: AgentRef, versionNumber: number): void {
  openAction({
    title: `Rehearse v${versionNumber}`,
    about: 'It plays recorded runs, whose journals answer its calls. No tool or model is called.',
    fields: (
      <NumberInput
        name="count"
        label="Latest runs"
        description="Leave it empty for those that a deploy takes."
        min={1}
        max={200}
        allowDecimal={false}
      />
    ),
    confirm: 'Start',
    mutation: REHEARSE,
    input: (answers) => ({
      ...ref,
      versionNumber,
      count: Number(answers.text('count')) || null,
      wait: false,
    }),
  });
}

/** A built version's latest rehearsal. */
export function Rehearsal({ number }: { number: number }): ReactElement {
  const agent = useAgent();
  const { data, error } = useData(
    REHEARSAL,
    { environment: agent.environment, name: agent.name, number },
    { until: (result) => result.agent?.version?.rehearsal?.finishedAt !== null },
  );
  const rehearsal = data?.agent?.version?.rehearsal;
  const start = (
    <ScopedButton {...SMALL} needs="DEPLOY" onClick={() => openRehearse(refOf(agent), number)}>
      Rehearse
    </ScopedButton>
  );
  return (
    <Pane title="Rehearsal" actions={start}>
      <Stack p="var(--cell-padding)">
        <Problem error={error} />
        {data && (
          <Dim>
            {rehearsal
              ? `${rehearsal.finishedAt ? 'Played' : 'So far, it has played'} ${rehearsal.cases.length} of ${plural(rehearsal.runCount, 'run')}.`
              : 'It has not been rehearsed.'}
          </Dim>
        )}
        {rehearsal?.waitingFor && <Dim>It waits for a worker. {rehearsal.waitingFor}</Dim>}
        {rehearsal?.cases.map((each, index) => (
          <OneCase key={each.details?.runId ?? index} of={each} number={number} />
        ))}
      </Stack>
    </Pane>
  );
}

export function OneCase({
  of: { verdict, pinned, mended, details },
  number,
}: {
  of: Case;
  number: number;
}): ReactElement {
  const { to } = useViewer();
  return (
    <Stack gap="xs">
      <Group gap="xs">
        <Status of={verdict} />
        {pinned && <Status of="PINNED" />}
        {mended && <Status of="MENDED" />}
        {details && <TextLink to={to('runs', details.runId)}>{details.runId.slice(-8)}</TextLink>}
        <Dim>{details?.reason}</Dim>
      </Group>
      {details?.denials.map(({ uses, message }) => (
        <Text key={uses} size="sm">
          Would be denied: {message}
        </Text>
      ))}
      {details?.rehearsed && verdict !== 'SAME' && (
        <SimpleGrid cols={{ base: 1, sm: 2 }}>
          <Side title="Recorded" of={details.recorded} />
          <Side title={`On v${number}`} of={details.rehearsed} />
        </SimpleGrid>
      )}
      {details?.rehearsed?.error && (
        <LogView label={`Log of ${details.runId}`} text={details.log} maxHeight="180px" />
      )}
    </Stack>
  );
}

function Side({ title, of }: { title: string; of: ResultOf<typeof SIDE> }): ReactElement {
  const { calls, output, error, costUsd, durationMs } = of;
  const lines = [
    ...calls.map((call) => `${call.uses} ${call.arguments}`),
    error ? `${error.code} ${error.message}` : output,
  ];
  return (
    <Stack gap={4} miw={0}>
      <Dim>{[title, dollars(costUsd), duration(durationMs)].join(' · ')}</Dim>
      <Code p="xs" style={{ whiteSpace: 'pre-wrap', overflowWrap: 'anywhere' }}>
        {lines.filter((line) => line !== null).join('\n')}
      </Code>
    </Stack>
  );
}
