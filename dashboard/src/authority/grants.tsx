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
          revokedModels
          vendorTools
          agents
          policy
          calls {
            uses
            step
            effects
            needsApproval
            denial
            revoked
            revokedParts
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
    cell: ({ name, kind, policy }) => (
      <div className="wrapping">
        <div className="strong">{name}</div>
        <Dim>{[sentence(kind), policy && `policy ${policy}`].filter(Boolean).join(' · ')}</Dim>
      </div>
    ),
  },
  {
    title: 'May call',
    cell: (holder) => <Reach {...holder} />,
  },
];

const ALLOWED = <Badge color="teal">Allowed</Badge>;
const CUT_OFF = <Badge color="red">Cut off</Badge>;

function Reach({ calls, models, revokedModels, vendorTools, agents }: Holder): ReactElement {
  if (calls.length + models.length + agents.length === 0) return <Dim>Nothing</Dim>;
  const withTools = vendorTools.length > 0 && `with ${vendorTools.join(', ')}`;
  return (
    <>
      {models.map((model) => (
        <Grant key={model} name={model} notes={['model', withTools]}>
          {revokedModels.includes(model) ? CUT_OFF : ALLOWED}
        </Grant>
      ))}
      {calls.map((call) => {
        const { uses, step, effects, revokedParts } = call;
        const except = revokedParts.length > 0 && `cut off: ${revokedParts.join(', ')}`;
        return (
          <Grant
            key={`${step} ${uses}`}
            name={uses}
            notes={[step && `step ${step}`, effects.join(', '), except]}
          >
            <Verdict {...call} />
          </Grant>
        );
      })}
      {agents.map((agent) => (
        <Grant key={agent} name={agent} notes={['an agent that it may start']}>
          {ALLOWED}
        </Grant>
      ))}
    </>
  );
}

function Grant({
  name,
  notes,
  children,
}: {
  name: string;
  notes: (string | false | null)[];
  children: ReactElement;
}): ReactElement {
  return (
    <Group className="wrapping" gap={0} py={2} style={{ columnGap: 12 }}>
      <Text flex="0 1 260px">
        <Mono>{name}</Mono>
      </Text>
      <Text flex="1 1 80px">
        <Dim>{notes.filter(Boolean).join(' · ')}</Dim>
      </Text>
      {children}
    </Group>
  );
}

function Verdict({ revoked, revokedParts, needsApproval, denial }: Holder['calls'][number]): ReactElement {
  if (revoked) return CUT_OFF;
  if (denial)
    return (
      <Tooltip label={denial}>
        <Badge color="red" tabIndex={0}>
          Denied
        </Badge>
      </Tooltip>
    );
  if (needsApproval) return <Badge color="yellow">Needs approval</Badge>;
  return revokedParts.length > 0 ? <Badge color="orange">Partly cut off</Badge> : ALLOWED;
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
