import { Menu, Stack } from '@mantine/core';
import { ChevronDown, Drama } from 'lucide-react';
import { useState, type ReactElement, type ReactNode } from 'react';
import { graphql, type ResultOf, type VariablesOf } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/buttons';
import { Pane } from '../ui/layout';
import { Loading, Problem } from '../ui/states';
import { Status } from '../ui/status';
import { useChange, type Change } from '../ui/use-change';
import { CASE, OneCase } from '../versions/rehearsal';

const VERSIONS = graphql(`
  query RehearsableVersions($environment: String, $name: String!) {
    agent(environment: $environment, name: $name) {
      activeVersion {
        number
        status
      }
      versions(first: 10) {
        nodes {
          number
          status
        }
      }
    }
  }
`);
const REHEARSE = graphql(
  `
    mutation RehearseOnRun($input: AgentRehearseInput!) {
      agentRehearse(input: $input) {
        rehearsal {
          cases {
            ...RehearsalCase
          }
        }
        userErrors {
          code
          message
        }
      }
    }
  `,
  [CASE],
);
type Rehearsing = Change<ResultOf<typeof REHEARSE>['agentRehearse'], VariablesOf<typeof REHEARSE>['input']>;

/** A menu that plays this run on a version, and the pane that shows what came of it. */
export function useRunRehearsal(id: string, agent: string): { menu: ReactElement; outcome: ReactNode } {
  const { environment } = useViewer();
  const [number, setNumber] = useState<number>();
  const rehearsing = useChange(REHEARSE);
  const start = (versionNumber: number): void => {
    setNumber(versionNumber);
    rehearsing.send(() => ({ environment, agent, versionNumber, runIds: [id] }));
  };
  return {
    menu: (
      <Menu position="bottom-end" shadow="md">
        <Menu.Target>
          <ScopedButton
            needs={['READ', 'DEPLOY']}
            variant="default"
            leftSection={<Drama size={15} />}
            rightSection={<ChevronDown size={14} />}
          >
            Rehearse
          </ScopedButton>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>Play this run on a version. No tool is called.</Menu.Label>
          <Versions name={agent} isBusy={rehearsing.busy} onChoose={start} />
        </Menu.Dropdown>
      </Menu>
    ),
    outcome: number !== undefined && <Outcome number={number} of={rehearsing} />,
  };
}

function Versions(props: { name: string; isBusy: boolean; onChoose: (number: number) => void }): ReactNode {
  const { data, error } = useData(VERSIONS, { environment: useViewer().environment, name: props.name });
  if (!data?.agent) return error ? <Problem error={error} /> : <Loading />;
  const { versions, activeVersion } = data.agent;
  const built = [...versions.nodes, ...(activeVersion ? [activeVersion] : [])].filter(
    ({ status }) => status !== 'FAILED' && status !== 'BUILDING',
  );
  return [...new Map(built.map(({ number, status }) => [number, status]))].map(([number, status]) => (
    <Menu.Item
      key={number}
      disabled={props.isBusy}
      rightSection={<Status of={status} />}
      onClick={() => props.onChoose(number)}
    >
      v{number}
    </Menu.Item>
  ));
}

function Outcome({ number, of: { busy, error, data } }: { number: number; of: Rehearsing }): ReactElement {
  const [played] = data?.rehearsal?.cases ?? [];
  return (
    <Pane title={`Rehearsal on v${number}`}>
      <Stack p={busy ? 0 : 'var(--cell-padding)'} aria-live="polite">
        {busy && <Loading />}
        <Problem error={error} />
        {played && <OneCase of={played} number={number} />}
      </Stack>
    </Pane>
  );
}
