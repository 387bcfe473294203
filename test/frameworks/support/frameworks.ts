import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, extname, join } from 'node:path';
import { Sandbox } from '../../../src/sandbox/index.js';
import { spawnServer } from '../../support/cli.js';
import { succeeded } from '../../support/client.js';
import { createDatabase } from '../../support/database.js';
import { folderOf, type Files } from '../../support/folders.js';
import { LOOPBACK } from '../../support/gateway.js';
import { usePackageIndex } from '../../support/package-index.js';
import { TEST_VARIABLES, TestPawl } from '../../support/pawl.js';
import { insistOnWarm } from '../../support/warm.js';
import { condaWheels } from './conda-wheels.js';
import { REQUIREMENTS, SPECS, type Runtime } from './packages.js';

export type Start = 'warm' | 'cold' | 'gvisor';

/** One of the files in `agents/`, as an agent's entrypoint. */
export const agentFile = (name: string): Files => ({
  [`agent${extname(name)}`]: readFileSync(join(import.meta.dirname, '../agents', name), 'utf8'),
});

/** Puts the real Python packages, and all that they need, in an index. */
export async function offerWheels(index: ReturnType<typeof usePackageIndex>) {
  for (const path of await condaWheels(SPECS.PYTHON)) {
    const file = basename(path);
    const [name, version] = file.split('-') as [string, string];
    index.add({ name: name.toLowerCase().replace(/[_.]+/g, '-'), version, file, bytes: readFileSync(path) });
  }
}

/**
 * A server that has the real frameworks, and no worker but those of `onWorker`. The files of this suite run one
 * after another, on one database and data folder, so each package is allowed once and each layer is built once.
 */
export function useFrameworks(variables: Record<string, string> = {}) {
  const index = usePackageIndex();
  const pawl = new TestPawl();

  beforeAll(async () => {
    const { database, dataDir } = await once('installation', async () => ({
      database: await createDatabase(),
      dataDir: folderOf(),
    }));
    const own = { PAWL_DATA_DIR: dataDir, AGENT_MIRROR_URL: index.variables().AGENT_MIRROR_URL };
    await pawl.start({ database, worker: false, variables: { ...LOOPBACK.variables, ...own, ...variables } });
  });
  afterAll(() => pawl.stop());

  async function allow(runtime: Runtime) {
    if (runtime === 'PYTHON') await offerWheels(index);
    return pawl.must('packageAllow', { runtime, specs: SPECS[runtime] });
  }

  /** Does some work while there is one new worker, and then stops it. A warm one starts warm whatever Pawl can. */
  async function onWorker<T>(start: Start, work: (worker: TestPawl) => Promise<T>) {
    const worker = await pawl.sibling({
      worker: true,
      variables: {
        PAWL_WARM_MIB: start === 'warm' ? '2048' : '0',
        ...(start === 'gvisor' && { PAWL_SANDBOX: start }),
      },
    });
    if (start === 'warm') warmInTurn(worker);
    try {
      return await work(worker);
    } finally {
      await worker.stop();
    }
  }

  /** Does some work while there is one worker in a process of its own, and then kills that. */
  async function onDoomedWorker<T>(work: () => Promise<T>) {
    const installation = { DATABASE_URL: pawl.database, PAWL_DATA_DIR: pawl.dataDir };
    const env = { ...TEST_VARIABLES, ...LOOPBACK.variables, ...installation, ...variables };
    const worker = await spawnServer(['serve'], {
      env: { ...env, AGENT_VERSIONED_DISPATCH_ENABLED: 'true' },
    });
    return work().finally(() => worker.stop('SIGKILL'));
  }

  /** A new agent that is serving these files, and may import any of `packages.ts`. */
  async function deployed(files: Files) {
    const runtime = 'agent.ts' in files || 'package.json' in files ? 'NODE' : 'PYTHON';
    const requirements = 'pyproject.toml' in files ? {} : REQUIREMENTS[runtime];
    await once(runtime, () => allow(runtime));
    const agent = await onWorker('cold', async (worker) => {
      const created = await worker.createAgent(runtime);
      succeeded(await created.deploy({ ...requirements, ...files }));
      return created;
    });
    return agent.via(pawl);
  }

  return { pawl, deployed, onWorker, onDoomedWorker };
}

/** Runs that insisted at once would keep taking each other's spare sandbox. */
function warmInTurn(worker: TestPawl) {
  insistOnWarm(worker);
  const sandbox = worker.get(Sandbox);
  const prepare = sandbox.prepare.bind(sandbox);
  let last: Promise<unknown> = Promise.resolve();
  sandbox.prepare = (spec) => (last = Promise.allSettled([last]).then(() => prepare(spec)));
}

/** What the files share is kept in the test run's folder. */
async function once<T>(name: string, make: () => Promise<T>): Promise<T> {
  const path = join(process.env.TEST_FOLDER!, `frameworks-${name}.json`);
  if (!existsSync(path)) writeFileSync(path, JSON.stringify(await make()));
  return JSON.parse(readFileSync(path, 'utf8'));
}
