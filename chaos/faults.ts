import { rm } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../test/support/until.js';
import type { Cluster } from './cluster.js';
import type { PawlProcess } from './pawl-process.js';
import type { Random } from './random.js';

export interface Scene {
  cluster: Cluster;
  random: Random;
  /** One that is waiting for the answer to a side effect, which is the worst moment. */
  worker: PawlProcess;
  /** Notes that a process shows no life from now on, for this long or for good. */
  silence(victim: PawlProcess, ms?: number): void;
}

/** Breaks something, and resolves once it is mended. */
type Fault = (scene: Scene) => Promise<void>;

const OUTAGE_MS = 3000;

async function kill(victim: PawlProcess, { silence }: Scene, meanwhile?: () => Promise<void>): Promise<void> {
  silence(victim);
  await victim.stop('SIGKILL');
  await meanwhile?.();
  await victim.start();
}

async function freeze(victim: PawlProcess, { silence }: Scene, ms: number): Promise<void> {
  silence(victim, ms);
  victim.signal('SIGSTOP');
  await delay(ms);
  victim.signal('SIGCONT');
}

async function breakBlobs({ cluster: { blobs } }: Scene, state: 'down' | 'full'): Promise<void> {
  const { refused } = blobs;
  blobs.state = state;
  await until(() => blobs.refused > refused);
  await delay(OUTAGE_MS);
  blobs.state = 'well';
}

const aServer = ({ cluster, random }: Scene): PawlProcess => random.pick(cluster.servers);

export const FAULTS: Record<string, Fault> = {
  'kill a worker': (scene) => kill(scene.worker, scene),
  'kill a worker and wipe its disk': (scene) =>
    kill(scene.worker, scene, () => rm(scene.worker.dataDir, { recursive: true, maxRetries: 3 })),
  // For long enough that its jobs are taken over.
  'freeze a worker': (scene) => freeze(scene.worker, scene, scene.cluster.workerTimeoutSeconds * 1600),
  'stop a worker with no time to drain': async ({ worker }) => {
    await worker.stop('SIGTERM');
    await worker.start();
  },
  'kill a server': (scene) => kill(aServer(scene), scene),
  'freeze a server': (scene) => freeze(aServer(scene), scene, OUTAGE_MS),
  'restart PostgreSQL': async ({ cluster }) => {
    await cluster.stopPostgres();
    await delay(OUTAGE_MS);
    await cluster.startPostgres();
  },
  'crash PostgreSQL': async ({ cluster }) => {
    await cluster.crashPostgres();
    await delay(OUTAGE_MS);
    await until(() => cluster.sql('select').catch(() => null));
  },
  'fail the blob store': (scene) => breakBlobs(scene, 'down'),
  'fill the blob store': (scene) => breakBlobs(scene, 'full'),
};
