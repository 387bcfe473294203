import { Badge, Button, Group, NumberInput, Stack, Text, Title } from '@mantine/core';
import { Equal } from 'lucide-react';
import type { ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { DiffView } from '../code/diff-view';
import { SMALL } from '../ui/action';
import { useFilter } from '../ui/filters';
import { sentence } from '../ui/format';
import { Facts, Pane } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';
import { Dim } from '../ui/text';

const DIFF = graphql(`
  query Diff($environment: String, $name: String!, $from: Int!, $to: Int!) {
    agent(environment: $environment, name: $name) {
      diff(from: $from, to: $to) {
        files {
          path
          change
          binary
          executable
          before
          after
        }
        packages {
          name
          before
          after
        }
        params {
          name
          change
        }
      }
    }
  }
`);
type Diff = NonNullable<ResultOf<typeof DIFF>['agent']>['diff'];

const COLORS = { ADDED: 'teal', REMOVED: 'red', CHANGED: 'gray' };

/** A version beside another: what was serving when it was saved, unless the reader picks one. v0 has no files. */
export function Changes({ number, predecessor = 0 }: { number: number; predecessor?: number }): ReactElement {
  const { environment, name, latestVersion } = useAgent();
  const [against, setAgainst] = useFilter('against');
  const from = against !== null && /^\d{1,9}$/.test(against) ? Number(against) : predecessor;
  const diff = useData(DIFF, { environment, name, from, to: number }, { once: true });
  const other = predecessor || (number > 1 ? number - 1 : undefined);
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <Title order={2}>{from === 0 ? 'Files' : 'Changes since'}</Title>
        {from > 0 && (
          <NumberInput
            size="xs"
            w={90}
            prefix="v"
            aria-label="The version to compare with"
            value={from}
            min={1}
            max={latestVersion?.number}
            allowDecimal={false}
            onChange={(value) => value && setAgainst(`${value}`)}
          />
        )}
        {from > 0 && from === predecessor && <Dim>which was serving when this was saved</Dim>}
        {(from > 0 || other) && (
          <Button {...SMALL} ml="auto" onClick={() => setAgainst(`${from > 0 ? 0 : other}`)}>
            {from > 0 ? 'Show all files' : `Compare with v${other}`}
          </Button>
        )}
      </Group>
      <Loaded from={diff}>{({ agent }) => agent && <Differences {...agent.diff} />}</Loaded>
    </Stack>
  );
}

function Differences({ files, packages, params }: Diff): ReactElement {
  if (files.length + packages.length === 0)
    return (
      <Pane>
        <Empty icon={Equal} title="No differences" />
      </Pane>
    );
  const lines = (texts: string[]) =>
    texts.length > 0 &&
    texts.map((text) => (
      <div key={text} className="mono">
        {text}
      </div>
    ));
  return (
    <>
      {packages.length + params.length > 0 && (
        <Pane>
          <Facts
            cols={{ sm: 2 }}
            of={{
              Packages: lines(
                packages.map(
                  ({ name, before, after }) => `${name}: ${before ?? 'none'} → ${after ?? 'none'}`,
                ),
              ),
              Params: lines(params.map(({ name, change }) => `${name}: ${change.toLowerCase()}`)),
            }}
          />
        </Pane>
      )}
      {files.map((file) => (
        <FileChange key={file.path} {...file} />
      ))}
    </>
  );
}

type File = Diff['files'][number];

export function FileChange(file: Pick<File, 'path' | 'change' | 'binary'> & Partial<File>): ReactElement {
  const { path, change, binary, executable, before, after } = file;
  const badges = (
    <Group gap="xs">
      {typeof executable === 'boolean' && <Badge>{executable ? 'Executable' : 'No longer executable'}</Badge>}
      <Badge color={COLORS[change]}>{sentence(change)}</Badge>
    </Group>
  );
  return (
    <Pane title={path} actions={badges}>
      {binary ? (
        <Text size="sm" c="dimmed" p="sm">
          This file is not text.
        </Text>
      ) : (
        before !== after && (
          <DiffView path={path} before={change === 'ADDED' ? null : (before ?? '')} after={after ?? ''} />
        )
      )}
    </Pane>
  );
}
