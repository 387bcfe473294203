import { Badge, Group, NumberInput, Stack, Text, Title } from '@mantine/core';
import { Equal } from 'lucide-react';
import type { ReactElement } from 'react';
import { useAgent } from '../agents/current-agent';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { DiffView } from '../code/diff-view';
import { useFilter } from '../ui/filters';
import { sentence } from '../ui/format';
import { Facts, Pane } from '../ui/layout';
import { Empty, Loaded } from '../ui/states';

const DIFF = graphql(`
  query Diff($environment: String, $name: String!, $from: Int!, $to: Int!) {
    agent(environment: $environment, name: $name) {
      diff(from: $from, to: $to) {
        files {
          path
          change
          binary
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

/** A version beside another: the one before it, unless the reader picks one. */
export function Changes({ number }: { number: number }): ReactElement {
  const { environment, name, latestVersion } = useAgent();
  const [against, setAgainst] = useFilter('against');
  const from = Number(against) || Math.max(number - 1, 1);
  const diff = useData(DIFF, { environment, name, from, to: number }, { once: true });
  return (
    <Stack gap="sm">
      <Group gap="xs">
        <Title order={2}>Changes since</Title>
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
      {files.map(({ path, change, binary, before, after }) => (
        <Pane key={path} title={path} actions={<Badge color={COLORS[change]}>{sentence(change)}</Badge>}>
          {binary ? (
            <Text size="sm" c="dimmed" p="sm">
              This file is not text.
            </Text>
          ) : (
            <DiffView path={path} before={before ?? ''} after={after ?? ''} />
          )}
        </Pane>
      ))}
    </>
  );
}
