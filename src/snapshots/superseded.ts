import type { ArtifactStore } from './artifact.store.js';

export interface PinnedRun {
  environment: string;
  snapshotDigest: string | null;
  superseded?: boolean;
}

/**
 * Marks the runs whose snapshot is no longer their environment's current one, with one look-up per environment.
 * It is advisory: without a store, or when a look-up fails, the runs are left as they are.
 */
export async function markSupersededRuns(
  store: Pick<ArtifactStore, 'currentDigest'> | null,
  runs: readonly PinnedRun[],
): Promise<void> {
  if (!store) return;
  const lookUps = new Map<string, Promise<string | null>>();
  await Promise.all(
    runs.map(async (run) => {
      if (run.snapshotDigest === null) return;
      const lookUp = lookUps.get(run.environment) ?? store.currentDigest(run.environment).catch(() => null);
      lookUps.set(run.environment, lookUp);
      const current = await lookUp;
      if (current !== null) run.superseded = current !== run.snapshotDigest;
    }),
  );
}
