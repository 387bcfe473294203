import { Stack } from '@mantine/core';
import type { ReactElement } from 'react';
import { RunCharts } from '../runs/run-charts';
import { RunList } from '../runs/run-list';
import { LatestCanary } from '../versions/canary-progress';
import { useAgent } from './current-agent';

export default function OverviewTab(): ReactElement {
  const { name } = useAgent();
  return (
    <Stack>
      <LatestCanary />
      <RunCharts agent={name} />
      <RunList agent={name} />
    </Stack>
  );
}
