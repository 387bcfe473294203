import { Plug } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import type { Column } from '../ui/columns';
import { NONE } from '../ui/format';
import { Pane } from '../ui/layout';
import { Rows } from '../ui/rows';
import { Empty, Loaded } from '../ui/states';
import { Dim, Mono } from '../ui/text';

const DESTINATIONS = graphql(`
  query Destinations($environment: String, $digest: String!) {
    snapshot(environment: $environment, digest: $digest) {
      destinations {
        name
        isProvider
        type
        address
        alias
        auth
        passHeaders
      }
    }
  }
`);
type Destination = NonNullable<ResultOf<typeof DESTINATIONS>['snapshot']>['destinations'][number];

const SIGN_INS: Record<string, string> = {
  basic: 'A password',
  oauth2: 'OAuth 2',
  awsSigV4: 'An AWS key',
  githubApp: 'A GitHub app',
};

const COLUMNS: Column<Destination>[] = [
  {
    title: 'Name',
    width: '30%',
    cell: ({ name, type, isProvider }) => (
      <div className="wrapping">
        <div className="strong">{name}</div>
        <Dim>{`${isProvider ? 'Models' : 'Tool'} · ${type}`}</Dim>
      </div>
    ),
  },
  {
    title: 'Calls go to',
    cell: ({ address, alias, passHeaders }) => (
      <div className="wrapping">
        {address ? <Mono>{address}</Mono> : <Dim>Nowhere: Pawl answers them</Dim>}
        {alias && (
          <div>
            <Dim>Also those for</Dim> <Mono>{alias}</Mono>
          </div>
        )}
        {passHeaders.length > 0 && (
          <div>
            <Dim>With the agent's</Dim> <Mono>{passHeaders.join(', ')}</Mono>
          </div>
        )}
      </div>
    ),
  },
  {
    title: 'Signs in with',
    width: 140,
    from: 'sm',
    cell: ({ auth }) => (auth ? (SIGN_INS[auth] ?? auth) : NONE),
  },
];

export function Destinations({ digest }: { digest: string }): ReactElement {
  const { environment } = useViewer();
  return (
    <Pane title="Tools and models">
      <Loaded from={useData(DESTINATIONS, { environment, digest }, { until: () => true })}>
        {({ snapshot }) => (
          <Rows
            rows={snapshot?.destinations ?? []}
            keyOf={({ name, isProvider }) => `${isProvider} ${name}`}
            columns={COLUMNS}
            empty={<Empty icon={Plug} title="It has no tool and no provider" />}
          />
        )}
      </Loaded>
    </Pane>
  );
}
