import { basename } from 'node:path';
import { Logger } from '@nestjs/common';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { offerAwkwardPackage } from '../support/awkward-package.js';
import { spawnServer } from '../support/cli.js';
import { Client, type AgentClient } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { ADMIN_KEY, startPawl, TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM, processesWhere } from '../support/warm.js';

const index = usePackageIndex();
const pawl = usePawl();
beforeAll(() => {
  offerAwkwardPackage(index);
  insistOnWarm(pawl);
});

/** The processes that have something from this folder mounted, which are the sandboxes of its server. */
const sandboxProcesses = (dataDir: string) =>
  processesWhere('mountinfo', (text) => text.includes(`${basename(dataDir)}/cache/`));

describe('warm capacity', () => {
  it("runs none of the agent's code while it waits", async () => {
    const python = await pawl.deployed({
      'agent.py': 'import time\nbegan = time.time() * 1000\nimport pawl\npawl.output(began)',
    });
    const node = await pawl.deployed({
      'agent.ts': "const began = Date.now();\n(await import('pawl/agent')).output(began);",
    });
    for (const agent of [python, node]) {
      await agent.run();
      const pools = pawl.get(WarmPools);
      const spy = vi.spyOn(pools, 'for');
      await agent.run();
      const pool = spy.mock.results.at(-1)!.value;
      spy.mockRestore();
      await until(() => pool.spareCount);
      const dispatchedAt = Date.now();
      expect((await agent.run()).output).toBeGreaterThanOrEqual(dispatchedAt);
    }
  });

  it('is shared by versions, and by agents with equal grants and variables, in one environment', async () => {
    const files = (edit: number) => ({
      'agent.py': `import os, pawl\npawl.output([${edit}, ${IS_WARM.python}, sorted(os.listdir()), bool(os.listdir("/run/code"))])`,
      [`only-${edit}.txt`]: '',
    });
    const pools = vi.spyOn(pawl.get(WarmPools), 'for');
    const poolOf = async (agent: AgentClient, edit: number) => {
      const [ran, isWarm, own, seesOthers] = (await agent.run()).output;
      expect([ran, isWarm, own.filter((name: string) => name.startsWith('only')), seesOthers]).toEqual([
        edit,
        true,
        [`only-${edit}.txt`],
        false,
      ]);
      return pools.mock.calls.at(-1)![0];
    };
    const [first, second] = [await pawl.deployed(files(1)), await pawl.deployed(files(2))];
    const seen = [await poolOf(first, 1), await poolOf(second, 2)];
    await applyProject(pawl, projectOf({ agents: { [first.name]: {}, [second.name]: { model: 'mock/m' } } }));
    seen.push(await poolOf(second, 2));
    await applyProject(
      pawl,
      projectOf({ agents: { [first.name]: { description: 'Edited.' }, [second.name]: { env: { A: 'b' } } } }),
    );
    seen.push(await poolOf(second, 2));
    const kept = await poolOf(first, 1);
    await first.deploy(files(3));
    await applyProject(pawl, projectOf({ agents: { [first.name]: {} } }));
    await pawl.must('environmentCreate', { name: 'staging' });
    const elsewhere = await (await pawl.withScopes(['READ', 'RUN', 'DEPLOY'], 'staging')).deployed(files(4));
    seen.push(await poolOf(elsewhere, 4), kept, await poolOf(first, 3));
    pools.mockRestore();
    const all = seen.map((contents) => pawl.get(WarmPools).for(contents));
    expect(all.slice(0, 5).map((pool) => all.indexOf(pool))).toEqual([0, 0, 2, 3, 4]);
    expect(all[6]).toBe(all[5]);
  });

  it.each([
    ['lingers', 'left a process or a thread running'],
    ['swells', 'took more memory than a run may'],
  ])("stops a template whose package %s past a run's limits", async (name, misdeed) => {
    const own = await startPawl({ variables: { ...index.variables(), PAWL_RUN_MEMORY_MIB: '128' } });
    await own.must('packageAllow', { runtime: 'PYTHON', specs: ['lib'] });
    const warned = vi.spyOn(Logger.prototype, 'warn');
    const agent = await own.deployed({
      'agent.py': `import lib.${name}, pawl\npawl.output(lib.${name}.AHEAD)`,
      'requirements.txt': 'lib',
    });
    for (let run = 0; run < 2; run++) await agent.run();
    await until(() => warned.mock.calls.some(([message]) => message.includes(misdeed)));
    expect(await agent.run()).toMatchObject({ output: false });
    await until(() => sandboxProcesses(own.dataDir).length === 0);
  });

  it('stays under its cap by dropping the image that ran least lately', async () => {
    const small = await startPawl({ variables: { PAWL_WARM_MIB: '64', PAWL_WARM_IDLE_SECONDS: '30' } });
    insistOnWarm(small);
    for (let count = 0; count < 6; count++) {
      const agent = await small.deployed({
        'unused.env': `UNUSED_${count}=`,
        'agent.py': `import pawl\npawl.output([${count}, ${IS_WARM.python}])`,
      });
      expect(await agent.run()).toMatchObject({ output: [count, true] });
      expect(small.get(WarmPools).usage.bytes).toBeLessThanOrEqual(64 << 20);
    }
  });

  it('is released when idle', async () => {
    const own = await startPawl({ variables: { PAWL_WARM_IDLE_SECONDS: '2' } });
    const agent = await own.deployed({ 'agent.py': `import pawl\npawl.output(${IS_WARM.python})` });
    await until(async () => (await agent.run()).output);
    await until(() => sandboxProcesses(own.dataDir).length === 0);
    expect(own.get(WarmPools).usage).toEqual({ sandboxes: 0, bytes: 0 });
    expect(await agent.run()).toMatchObject({ output: false });
  });

  it('comes back after its processes were killed', async () => {
    const own = await startPawl();
    const agent = await own.deployed({ 'agent.py': `import pawl\npawl.output(${IS_WARM.python})` });
    await until(async () => (await agent.run()).output);
    await until(() => own.get(WarmPools).usage.sandboxes);
    const firsts = processesWhere('comm', (name) => name === 'bwrap\n');
    for (const pid of sandboxProcesses(own.dataDir)) if (firsts.includes(pid)) process.kill(pid, 'SIGKILL');
    await until(() => own.get(WarmPools).usage.sandboxes === 0);
    expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' });
    await until(async () => (await agent.run()).output);
  });

  it('does not outlive a killed worker, and neither do its runs', async () => {
    const dataDir = folderOf();
    const env = {
      ...TEST_VARIABLES,
      DATABASE_URL: await createDatabase(),
      PAWL_DATA_DIR: dataDir,
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
    };
    const server = await spawnServer(['serve'], { env });
    const client = new Client(server.url, ADMIN_KEY);
    const agent = await client.deployed({
      'agent.py': `import time\nprint(${IS_WARM.python})\ntime.sleep(600)`,
    });
    const staysRunning = async (printed: string) => {
      const { run } = await agent.dispatch();
      // Python writes the end of a line apart from its text.
      const [line] = await until(async () => /^[^]*\n$/.exec((await client.run(run.id)).logText));
      if (line === printed) return true;
      await client.must('runCancel', { id: run.id });
    };
    expect(await staysRunning('False\n')).toBe(true);
    await until(() => staysRunning('True\n'));
    expect(sandboxProcesses(dataDir)).not.toEqual([]);
    await server.stop('SIGKILL');
    await until(() => sandboxProcesses(dataDir).length === 0);
  });
});
