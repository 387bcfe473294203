import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { percent } from '../ui/format';
import { Cluster, Dim } from '../ui/text';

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
  const background = `linear-gradient(to right, var(--good) ${success * 100}%, var(--bad) 0)`;
  return (
    <Cluster>
      <span className="health-bar" style={{ background }} />
      {percent(success)}
    </Cluster>
  );
}
