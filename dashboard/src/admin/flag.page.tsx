import { Alert, Badge, Button, Group, Loader, Stack, Text, Textarea } from '@mantine/core';
import { CircleCheck, TriangleAlert } from 'lucide-react';
import { useReducer, type ReactElement } from 'react';
import { ChangeList, CHANGES } from '../activity/change-list';
import { graphql, type Runtime } from '../api/graphql';
import { useData, usePages } from '../api/hooks';
import { useViewer, type Viewer } from '../shell/viewer';
import { openAction, SMALL } from '../ui/action';
import { OVERWRITE } from '../ui/edit';
import { Page, Pane } from '../ui/layout';
import { RUNTIME_NAMES } from '../ui/runtime';
import { Loaded, Problem } from '../ui/states';
import { Dim, Mono } from '../ui/text';
import { Time } from '../ui/time';

const PROBLEMS = graphql(`
  query FlagProblems {
    flagProblems {
      message
    }
  }
`);
const SET = graphql(`
  mutation FlagSet($input: FlagSetInput!) {
    flagSet(input: $input) {
      userErrors {
        code
        message
        field
      }
    }
  }
`);
const SINGLE_FILE = graphql(`
  query SingleFilePackages($runtime: Runtime!) {
    singleFilePackages(runtime: $runtime)
  }
`);
const SET_SINGLE_FILE = graphql(`
  mutation SingleFilePackagesSet($input: SingleFilePackagesSetInput!) {
    singleFilePackagesSet(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const HISTORY = graphql(
  `
    query InstallationChanges($after: String) {
      installationChanges(after: $after) {
        ...Changes
      }
    }
  `,
  [CHANGES],
);

const MEANING = {
  on: 'Each save becomes a version, which is validated and built before it serves, and can be rolled back.',
  off: "A save replaces an agent's single file at once. There are no builds, helper files or rollbacks.",
};

export default function FlagPage(): ReactElement {
  const { flag } = useViewer();
  const history = usePages(HISTORY, {}, (result) => result.installationChanges);
  return (
    <Page
      title="Versioning"
      about="One switch for every environment. A flip never changes which code an agent runs."
    >
      <Pane>
        <Stack p="md" gap="sm">
          <Group justify="space-between">
            <Stack gap={4}>
              <Group gap="xs">
                <Mono>{flag.name}</Mono>
                <Badge color={flag.enabled ? 'teal' : 'gray'} role="status">
                  {flag.enabled ? 'On' : 'Off'}
                </Badge>
              </Group>
              <Dim>
                {MEANING[flag.enabled ? 'on' : 'off']}{' '}
                {flag.locked && "The server's environment variable decides it, so it cannot be changed here."}
              </Dim>
            </Stack>
            <Button
              variant={flag.enabled ? 'default' : 'filled'}
              disabled={flag.locked}
              onClick={() => openFlip(flag)}
            >
              {flag.enabled ? 'Turn off' : 'Turn on'}
            </Button>
          </Group>
          {/* Any change to the installation, such as a revoked package, outdates the check. */}
          {(history.data ?? history.error) && (
            <Check key={`${flag.enabled} ${history.data?.[0]?.id}`} enabled={flag.enabled} />
          )}
        </Stack>
      </Pane>
      <Pane title="Packages that every single-file run gets">
        <SingleFilePackages runtime="PYTHON" />
        <SingleFilePackages runtime="NODE" />
      </Pane>
      <ChangeList title="Changes to the installation" pages={history} withSubject />
    </Page>
  );
}

function openFlip({ name, enabled }: Viewer['flag']): void {
  openAction({
    title: `Turn versioning ${enabled ? 'off' : 'on'}`,
    about: enabled
      ? `${MEANING.off} Versions are kept.`
      : `${MEANING.on} Pawl first makes a trial build, and refuses if it fails.`,
    confirm: enabled ? 'Turn it off' : 'Try a build and turn it on',
    danger: enabled,
    mutation: SET,
    input: (answers) => ({ name, enabled: !enabled, force: answers.checked('force') }),
  });
}

/** A trial build is costly, so it is made when asked, and says when that was. The agents are checked all the time. */
function Check({ enabled }: { enabled: boolean }): ReactElement {
  const [round, nextRound] = useReducer((count: number) => count + 1, 0);
  return (
    <>
      <Findings key={round} enabled={enabled} />
      {enabled && (
        <Button {...SMALL} w="fit-content" onClick={nextRound}>
          Check again
        </Button>
      )}
    </>
  );
}

function Findings({ enabled }: { enabled: boolean }): ReactElement {
  const { data, error, dataUpdatedAt } = useData(PROBLEMS, {}, { once: enabled });
  if (error) return <Problem error={error} />;
  if (!data)
    return (
      <Alert color="gray" icon={<Loader size={16} />}>
        {enabled ? 'Making a trial build…' : 'Checking the agents…'}
      </Alert>
    );
  if (data.flagProblems.length === 0)
    return (
      <Alert color="teal" icon={<CircleCheck size={18} />}>
        {enabled ? (
          <>
            A trial build passed <Time at={new Date(dataUpdatedAt).toISOString()} />.
          </>
        ) : (
          'Every agent can run from its single file.'
        )}
      </Alert>
    );
  return (
    <Alert color="orange" icon={<TriangleAlert size={18} />}>
      {data.flagProblems.map(({ message }) => (
        <Text key={message} size="sm">
          {message}
        </Text>
      ))}
    </Alert>
  );
}

function SingleFilePackages({ runtime }: { runtime: Runtime }): ReactElement {
  const edit = (specs: string[]): void =>
    openAction({
      title: `Single-file packages for ${RUNTIME_NAMES[runtime]}`,
      fields: (
        <Textarea
          name="specs"
          label="Packages"
          description="One a line, from the allowlist."
          defaultValue={specs.join('\n')}
          rows={4}
          data-autofocus
        />
      ),
      overrides: [OVERWRITE],
      confirm: 'Save',
      mutation: SET_SINGLE_FILE,
      input: (answers) => ({
        runtime,
        specs: answers.lines('specs'),
        expected: answers.checked(OVERWRITE.name) ? undefined : { specs },
      }),
    });
  return (
    <Loaded from={useData(SINGLE_FILE, { runtime })}>
      {({ singleFilePackages: specs }) => (
        <Group px={14} py="xs" wrap="nowrap">
          <Text size="sm" w={90}>
            {RUNTIME_NAMES[runtime]}
          </Text>
          <Text flex={1}>{specs.length > 0 ? <Mono>{specs.join(', ')}</Mono> : <Dim>None</Dim>}</Text>
          <Button {...SMALL} onClick={() => edit(specs)}>
            Edit
          </Button>
        </Group>
      )}
    </Loaded>
  );
}
