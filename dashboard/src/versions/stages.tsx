import { Group, Loader, Text } from '@mantine/core';
import { Circle, CircleCheck, CircleX } from 'lucide-react';
import type { ReactElement } from 'react';
import type { DeployStage } from '../api/graphql';
import { sentence } from '../ui/format';
import type { Build } from './use-build';

const STAGES: DeployStage[] = ['FILES', 'PARAMS', 'REQUIREMENTS', 'BUILD', 'REHEARSAL'];

const MARKS = {
  passed: <CircleCheck size={15} color="var(--good)" />,
  failed: <CircleX size={15} color="var(--bad)" />,
  running: <Loader size={13} />,
  'not reached': <Circle size={15} opacity={0.4} />,
};

export function Stages({ version: { status, stage, errors } }: Pick<Build, 'version'>): ReactElement {
  // A version exists only once its files have passed.
  const at = status === 'BUILDING' ? (stage ?? 'PARAMS') : errors[0]?.stage;
  const reached = at ? STAGES.indexOf(at) : STAGES.length;
  return (
    <Group component="ol" gap="sm" m={0} p={0} aria-label="Stages">
      {STAGES.map((each, index) => {
        const current = status === 'BUILDING' ? 'running' : 'failed';
        const state = index < reached ? 'passed' : index > reached ? 'not reached' : current;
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
