import { Badge, Group, Text, Tooltip } from '@mantine/core';
import { ShieldCheck } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import type { Column } from '../ui/columns';
import { sentence } from '../ui/format';
import { Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { Empty } from '../ui/states';
import { Dim, Mono } from '../ui/text';

const AUTHORITY = graphql(`
  query Authority($environment: String, $digest: String!, $after: String) {
    snapshot(environment: $environment, digest: $digest) {
      authority(after: $after) {
        nodes {
          kind
          name
          models
          policy
          calls {
            uses
            step
            effects
            needsApproval
            denial
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  }
`);
type Holder = NonNullable<ResultOf<typeof AUTHORITY>['snapshot']>['authority']['nodes'][number];

const COLUMNS: Column<Holder>[] = [
  {
    title: 'Who',
    width: '30%',
    cell: ({ name, kind, policy, models }) => (
      <div className="wrapping">
        <div className="strong">{name}</div>
        <Dim>{[sentence(kind), ...models, policy && `policy ${policy}`].filter(Boolean).join(' · ')}</Dim>
      </div>
    ),
  },
  {
    title: 'May call',
    cell: ({ calls }) =>
      calls.length === 0 ? (
        <Dim>No tool</Dim>
      ) : (
        calls.map((call) => <Call key={`${call.step} ${call.uses}`} {...call} />)
      ),
  },
];

function Call({ uses, step, effects, needsApproval, denial }: Holder['calls'][number]): ReactElement {
  return (
    <Group className="wrapping" gap={0} py={2} style={{ columnGap: 12 }}>
      <Text flex="0 1 260px">
        <Mono>{uses}</Mono>
      </Text>
      <Text flex="1 1 80px">
        <Dim>{[step && `step ${step}`, effects.join(', ')].filter(Boolean).join(' · ')}</Dim>
      </Text>
      {denial ? (
        <Tooltip label={denial}>
          <Badge color="red" tabIndex={0}>
            Denied
          </Badge>
        </Tooltip>
      ) : (
        <Badge color={needsApproval ? 'yellow' : 'teal'}>
          {needsApproval ? 'Needs approval' : 'Allowed'}
        </Badge>
      )}
    </Group>
  );
}

export function Grants({ digest }: { digest: string }): ReactElement {
  const { environment } = useViewer();
  return (
    <Pane>
      <PagedRows
        pages={usePages(AUTHORITY, { environment, digest }, ({ snapshot }) => snapshot?.authority)}
        keyOf={({ kind, name }) => `${kind} ${name}`}
        columns={COLUMNS}
        empty={<Empty icon={ShieldCheck} title="It grants nothing in this environment" />}
      />
    </Pane>
  );
}
