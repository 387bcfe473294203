import { readdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../test/support/until.js';
import type { Cluster } from './cluster.js';
import type { PawlProcess } from './pawl-process.js';
import type { Random } from './random.js';
import type { Users } from './users.js';

export interface Scene {
  cluster: Cluster;
  users: Users;
  random: Random;
  signal: AbortSignal;
  /** One that is waiting for the answer to a side effect, which is the worst moment. */
  worker: PawlProcess;
  /** Notes that a process shows no life during this work. Nothing else excuses an unknown outcome. */
  silence: (victim: PawlProcess, work: () => Promise<void>) => Promise<void>;
  /** Dispatches one more run from each client, and waits a little for them. */
  load: () => Promise<unknown>;
}

/** Breaks something, and resolves once it is mended. */
type Fault = (scene: Scene) => Promise<void>;

const OUTAGE_MS = 3000;

async function kill(victim: PawlProcess, { silence }: Scene, meanwhile?: () => Promise<void>): Promise<void> {
  await silence(victim, () => victim.stop('SIGKILL'));
  await meanwhile?.();
  await victim.start();
}

function freeze(victim: PawlProcess, { silence }: Scene, ms: number): Promise<void> {
  return silence(victim, async () => {
    victim.signal('SIGSTOP');
    await delay(ms);
    victim.signal('SIGCONT');
  });
}

async function addUnfitWorker(
  { cluster: { spare }, load }: Scene,
  changes: Record<string, string>,
): Promise<void> {
  await spare.start(changes);
  await load();
  await spare.stop('SIGTERM');
}

async function breakBlobs({ cluster: { blobs } }: Scene, state: 'down' | 'full'): Promise<void> {
  const { refused } = blobs;
  blobs.state = state;
  await until(() => blobs.refused > refused);
  await delay(OUTAGE_MS);
  blobs.state = 'well';
}

/** Long enough for its jobs to be taken over. */
const pastTimeout = ({ cluster }: Scene): number => cluster.workerTimeoutSeconds * 1600;

const aServer = ({ cluster, random }: Scene): PawlProcess => random.pick(cluster.servers);

export const FAULTS: Record<string, Fault> = {
  'kill a worker': (scene) => kill(scene.worker, scene),
  'kill a worker and wipe its disk': (scene) =>
    kill(scene.worker, scene, () => rm(scene.worker.dataDir, { recursive: true, maxRetries: 3 })),
  'freeze a worker': (scene) => freeze(scene.worker, scene, pastTimeout(scene)),
  // One of them has no time to drain.
  'stop all workers amid slow calls': async ({ cluster: { workers }, users: { shop } }) => {
    const { delayMs } = shop;
    shop.delayMs = 1000;
    await delay(500);
    await Promise.all(workers.map((each) => each.stop('SIGTERM')));
    shop.delayMs = delayMs;
    await Promise.all(workers.map((each) => each.start()));
  },
  'cut a worker off from PostgreSQL': (scene) =>
    scene.cluster.postgres.cutOff(scene.worker.name, () => delay(pastTimeout(scene))),
  'add a worker with another key': (scene) =>
    addUnfitWorker(scene, { PAWL_ENCRYPTION_KEYS: 'another-key-than-that-of-the-chaos-run' }),
  'add a worker with no Python': (scene) => addUnfitWorker(scene, { PAWL_PYTHON: 'no-such-python' }),
  // Only an admin could bring the packages' own files back, and nobody the files of runs.
  'empty the caches and lose the images': async ({ cluster }) => {
    const spared = await cluster.sql<{ digest: string }>(
      'select digest from pawl.packages union select digest from pawl.files',
    );
    cluster.blobs.loseAllBut(spared.map(({ digest }) => digest));
    for (const cache of cluster.workers.map(({ dataDir }) => join(dataDir, 'cache')))
      for (const name of await readdir(cache))
        await rm(join(cache, name), { recursive: true, force: true, maxRetries: 3 });
  },
  'change the single-file packages': ({ users, signal }) => users.changePackagesUnderARun(signal),
  'kill a server': (scene) => kill(aServer(scene), scene),
  'freeze a server': (scene) => freeze(aServer(scene), scene, OUTAGE_MS),
  'restart PostgreSQL': async ({ cluster }) => {
    await cluster.postgres.stop();
    await delay(OUTAGE_MS);
    await cluster.postgres.start();
  },
  'crash PostgreSQL': async ({ cluster }) => {
    await cluster.postgres.crash();
    await delay(OUTAGE_MS);
    await until(() => cluster.sql('select').catch(() => null));
  },
  "use up PostgreSQL's connections": ({ cluster }) => cluster.postgres.crowd(() => delay(OUTAGE_MS)),
  'fail the blob store': (scene) => breakBlobs(scene, 'down'),
  'fill the blob store': (scene) => breakBlobs(scene, 'full'),
};
