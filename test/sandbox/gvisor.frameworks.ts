import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { release } from 'node:os';
import { join } from 'node:path';
import { DataFolder } from '../../src/platform/storage/index.js';
import { Spares } from '../../src/sandbox/gvisor/spares.js';
import { checkSandbox } from '../../src/sandbox/index.js';
import { spawnServer } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  node,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, TEST_VARIABLES } from '../support/pawl.js';
import { descendantsOf, isAlive, nameOf } from '../support/processes.js';
import { until } from '../support/until.js';
import { driverContract, scriptsOn } from './contract/index.js';

const GVISOR = { PAWL_SANDBOX: 'gvisor' };
const KERNEL = { 'agent.py': 'import os, pawl\npawl.output(os.uname().release)' };
const SLEEPER = { 'agent.py': 'import time\nprint("up")\ntime.sleep(600)' };

describe('a gVisor worker', () => {
  const shop = useRecordingServer();

  it.each([
    [
      'Python',
      python(`
import uuid
from concurrent.futures import ThreadPoolExecutor
order = []
def note(n):
    pawl.call("tool.shop.note", {"id": str(uuid.uuid4()), "at": time.time()})
    order.append(n)
with ThreadPoolExecutor(6) as pool:
    list(pool.map(note, range(6)))
pawl.call("tool.shop.refund", {"amount": 1, "order": order, "names": list({"a", "b", "c", "d"})})
pawl.output(os.uname().release)`),
    ],
    [
      'Node',
      node(`
const order = [];
const note = (n) => pawl.call('tool.shop.note', { id: crypto.randomUUID(), at: Date.now() }).then(() => order.push(n));
await Promise.all([0, 1, 2, 3, 4, 5].map(note));
await pawl.call('tool.shop.refund', { amount: 1, order });
pawl.output(require('node:os').release());`),
    ],
  ])('resumes a %s run that was suspended under bubblewrap, exactly', async (_, files) => {
    const pawl = await startPawl(LOOPBACK);
    const run = await (await granted(pawl, files, { tools: { shop: shopAt(shop.url) } })).run({}, GATED_RUN);
    await pawl.restart({ variables: { ...LOOPBACK.variables, ...GVISOR } });
    expect(await resume(pawl, run)).toMatchObject({ error: null, output: expect.stringMatching(/^4\.4\./) });
    expect(shop.lines()).toEqual([...Array(6).fill('POST /notes'), 'POST /refunds']);
    expect(shop.seen[6]!.json).toEqual(run.pendingApprovals[0].arguments);
  });

  it('starts a sandbox ahead of the next run, which finds nothing of the last', async () => {
    const pawl = await startPawl({ variables: GVISOR });
    const agent = await pawl.deployed({
      'agent.py': 'import os, pawl\npawl.output(os.listdir("/tmp"))\nopen("/tmp/mine", "w").close()',
    });
    await agent.run();
    await until(() => pawl.get(Spares).readyCount === 1);
    const waiting = descendantsOf(process.pid).filter((pid) => nameOf(pid) === 'runsc');
    expect(waiting).toHaveLength(1);
    expect(await agent.run()).toMatchObject({ output: [] });
    await until(() => !waiting.some(isAlive));
    await pawl.stop();
    expect(readdirSync(join(pawl.dataDir, 'scratch'))).toEqual([]);
  });

  it('alone takes the work of an environment that requires it', async () => {
    const pawl = await startPawl();
    const agent = await pawl.deployed(KERNEL);
    expect(await agent.run()).toMatchObject({ output: release() });
    await pawl.must('environmentRequireDriver', { name: 'default', driver: 'GVISOR' });
    const { run } = await agent.dispatch();
    await until(async () => (await pawl.run(run.id, 'waitingFor')).waitingFor);
    await pawl.sibling({ variables: GVISOR });
    for (const { output } of [await pawl.waitForRun(run.id), await agent.run()])
      expect(output).toMatch(/^4\.4\./);
  });

  it('leaves no process and no folder when it is killed', async () => {
    const pawl = await startPawl();
    const agent = await pawl.deployed(SLEEPER);
    await pawl.restart({ worker: false });
    const installation = { DATABASE_URL: pawl.database, PAWL_DATA_DIR: pawl.dataDir };
    const worker = await spawnServer(['serve'], {
      env: { ...TEST_VARIABLES, ...GVISOR, ...installation, AGENT_VERSIONED_DISPATCH_ENABLED: 'true' },
    });
    const { run } = await agent.dispatch();
    await until(async () => (await pawl.run(run.id)).logText);
    await until(() => descendantsOf(worker.child.pid!).filter((pid) => nameOf(pid) === 'runsc').length === 2);
    const processes = descendantsOf(worker.child.pid!);
    await worker.stop('SIGKILL');
    await until(() => !processes.some(isAlive));
    await pawl.get(DataFolder).sweep();
    expect(readdirSync(join(pawl.dataDir, 'scratch'))).toEqual([]);
  });

  // A plain folder stands in for the kernel's, as in cgroups.spec.ts.
  it("puts a sandbox's kernel in a cgroup, and reports a kill there", async () => {
    const pawl = await startPawl();
    const agent = await pawl.deployed(SLEEPER);
    const root = folderOf({ 'cgroup.subtree_control': '' });
    await pawl.restart({ variables: { ...GVISOR, PAWL_CGROUP: root, PAWL_WARM_MIB: '0' } });
    const { run } = await agent.dispatch();
    await until(async () => (await pawl.run(run.id)).logText);
    const group = join(
      root,
      readdirSync(root).find((name) => name.startsWith('sandbox-'))!,
    );
    const pids = readFileSync(join(group, 'cgroup.procs'), 'utf8').trim().split('\n').map(Number);
    const sentry = pids.find((pid) =>
      readFileSync(`/proc/${pid}/cmdline`, 'utf8').startsWith('runsc-sandbox'),
    )!;
    expect(pids.toSorted()).toEqual([sentry, ...descendantsOf(sentry)].toSorted());
    writeFileSync(join(group, 'memory.events'), 'oom 1\noom_kill 2\n');
    process.kill(sentry, 'SIGKILL');
    expect(await pawl.waitForRun(run.id)).toMatchObject({ error: { code: 'OUT_OF_MEMORY' } });
  });

  it('says what is missing, and runs nothing, without runsc', async () => {
    expect(await checkSandbox(GVISOR)).toMatch(/^runsc version .* can start a sandbox/);
    const pawl = await startPawl();
    const agent = await pawl.deployed({ 'agent.ts': 'console.log("ran");' });
    vi.stubEnv('PATH', folderOf());
    await expect(checkSandbox(GVISOR)).rejects.toThrow('apt-get install runsc');
    await pawl.restart({ variables: GVISOR });
    const { run } = await agent.dispatch();
    const cause = await until(async () => (await pawl.run(run.id, 'waitingFor')).waitingFor);
    expect(cause).toContain('gVisor is not installed');
  });
});

describe('under gVisor', () => {
  const pawl = driverContract({ variables: () => ({ ...GVISOR, PAWL_WARM_MIB: '0' }) });

  it("an agent has gVisor's kernel, and no way out of its limits there", async () => {
    const { output } = await scriptsOn(pawl).python(`
import ctypes
libc = ctypes.CDLL(None)
log = ctypes.create_string_buffer(1 << 16)
libc.klogctl(3, log, len(log))
NEW_USER, RELAY = 0x10000000, 1
pawl.output([log.value.decode(), libc.unshare(NEW_USER), libc.kill(RELAY, 0), libc.setuid(0)])`);
    expect(output).toEqual([expect.stringContaining('Starting gVisor'), -1, -1, -1]);
  });
});
