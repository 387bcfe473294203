import { Group, Loader, Text } from '@mantine/core';
import { Circle, CircleCheck, CircleMinus, CircleX } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import { graphql, type DeployStage } from '../api/graphql';
import { useData } from '../api/hooks';
import { sentence } from '../ui/format';
import { Dim } from '../ui/text';
import type { Build } from './use-build';

const STAGES: DeployStage[] = ['FILES', 'PARAMS', 'REQUIREMENTS', 'BUILD', 'REHEARSAL'];

const MARKS = {
  passed: <CircleCheck size={15} color="var(--good)" />,
  failed: <CircleX size={15} color="var(--bad)" />,
  running: <Loader size={13} />,
  skipped: <CircleMinus size={15} opacity={0.4} />,
  'not reached': <Circle size={15} opacity={0.4} />,
};

const SLOT = graphql(`
  query BuildSlot($id: ID!) {
    version(id: $id) {
      waitsForSlot
    }
  }
`);

/** A build that no worker has taken sends no news, so this asks. */
function WaitForSlot({ id }: { id: string }): ReactNode {
  const { data } = useData(SLOT, { id }, { until: ({ version }) => !version?.waitsForSlot });
  return data?.version?.waitsForSlot && <Dim>Waiting for a free build slot</Dim>;
}

export function Stages({ version }: Pick<Build, 'version'>): ReactElement {
  return (
    <Group gap="sm">
      {version.status === 'BUILDING' && version.stage === null && <WaitForSlot id={version.id} />}
      <Marks version={version} />
    </Group>
  );
}

function Marks({ version: { status, stage, errors, skipsRehearsal } }: Pick<Build, 'version'>): ReactElement {
  // A version exists only once its files have passed.
  const at = status === 'BUILDING' ? (stage ?? 'PARAMS') : errors[0]?.stage;
  const reached = at ? STAGES.indexOf(at) : STAGES.length;
  return (
    <Group component="ol" gap="sm" m={0} p={0} aria-label="Stages">
      {STAGES.map((each, index) => {
        const current = status === 'BUILDING' ? 'running' : 'failed';
        const progress = index < reached ? 'passed' : index > reached ? 'not reached' : current;
        const state = each === 'REHEARSAL' && skipsRehearsal ? 'skipped' : progress;
        return (
          <Group component="li" key={each} gap={5} aria-label={`${sentence(each)}: ${state}`}>
            {MARKS[state]}
            <Text size="xs" c={index === reached ? undefined : 'dimmed'}>
              {sentence(each)}
            </Text>
          </Group>
        );
      })}
    </Group>
  );
}
