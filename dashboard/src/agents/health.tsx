import { Group, Progress, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { percent } from '../ui/format';
import { Dim } from '../ui/layout';

export const STATS = graphql(`
  fragment Stats on RunStats {
    queued
    running
    suspended
    succeeded
    failed
    cancelled
    failureRate
    medianMs
    p95Ms
    costUsd
  }
`);
export type Stats = FragmentOf<typeof STATS>;

export const endedRuns = ({
  succeeded,
  failed,
  cancelled,
}: Pick<Stats, 'succeeded' | 'failed' | 'cancelled'>): number => succeeded + failed + cancelled;

export function Health({ stats: { failureRate } }: { stats: Stats }): ReactElement {
  if (failureRate === null) return <Dim>No runs</Dim>;
  // Rounded down, so that an agent with a failure never reads as 100%.
  const success = Math.floor((1 - failureRate) * 1000 + 1e-9) / 1000;
  return (
    <Group gap="xs" wrap="nowrap">
      <Progress.Root size={6} w={64} aria-hidden>
        <Progress.Section value={success * 100} color="var(--good)" />
        <Progress.Section value={failureRate * 100} color="var(--bad)" />
      </Progress.Root>
      <Text size="sm">{percent(success)}</Text>
    </Group>
  );
}
