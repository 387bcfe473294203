import { chownSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Cgroups } from '../../src/sandbox/machine/memory/cgroups.js';
import { isDelegated } from '../../src/sandbox/machine/memory/delegation.js';
import { folderOf } from '../support/folders.js';
import { startPawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { insistOnWarm } from '../support/warm.js';

// A plain folder stands in for the kernel's, so these show what Pawl asks of a cgroup and what it reads back.
it.each([
  ['0', 1, 'OUT_OF_MEMORY'],
  ['512', 1, 'OUT_OF_MEMORY'],
  ['0', 0, 'AGENT_ERROR'],
])(
  'puts a run in a cgroup of its own, and blames a kill on its cap if that was hit (PAWL_WARM_MIB=%s, oom %i)',
  async (warm, hits, code) => {
    const plain = await startPawl();
    const agent = await plain.deployed({ 'agent.py': 'import time\nprint("up")\ntime.sleep(600)' });
    const root = folderOf({ 'cgroup.subtree_control': '' });
    await plain.restart({
      variables: { PAWL_CGROUP: root, PAWL_RUN_MEMORY_MIB: '100', PAWL_WARM_MIB: warm },
    });
    insistOnWarm(plain);
    const { run } = await agent.dispatch();
    await until(async () => (await plain.run(run.id)).logText);

    const [name, ...others] = readdirSync(root).filter((each) => each.startsWith('sandbox-'));
    const read = (file: string) => readFileSync(join(root, name!, file), 'utf8').trim();
    const pids = read('cgroup.procs').split('\n');
    const ownPids = pids.map(
      (pid) => /^NSpid:.*\t(\d+)$/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))![1],
    );
    expect([others, read('memory.max'), read('memory.oom.group')]).toEqual([[], `${100 << 20}`, '1']);
    expect(ownPids).toEqual(['2']);

    writeFileSync(join(root, name!, 'memory.events'), `oom ${hits}\noom_kill 2\n`);
    process.kill(Number(pids[0]), 'SIGKILL');
    expect(await plain.waitForRun(run.id)).toMatchObject({ error: { code } });
  },
);

it('refuses a folder that is no cgroup', async () => {
  await expect(Cgroups.open(folderOf())).rejects.toThrow(/PAWL_CGROUP must name/);
});

it('takes a cgroup for delegated only when it was handed to this process alone, with memory', async () => {
  const judge = (files: object = {}, own = (cgroup: string) => statSync(cgroup).uid) => {
    const usual = {
      'cgroup.subtree_control': '',
      'cgroup.controllers': 'cpu memory\n',
      'cgroup.procs': '7\n',
    };
    const cgroup = mkdtempSync(join('/tmp', 'cgroup-'));
    for (const [name, text] of Object.entries({ ...usual, ...files }))
      writeFileSync(join(cgroup, name), text);
    // The folder above it is root's.
    if (process.getuid!() === 0)
      for (const name of ['', 'cgroup.subtree_control']) chownSync(join(cgroup, name), 1000, 1000);
    return isDelegated({ cgroup, pid: 7, uid: own(cgroup) }).finally(() =>
      rmSync(cgroup, { recursive: true }),
    );
  };
  expect(await judge()).toBe(true);
  expect(await judge({ 'cgroup.procs': '6\n7\n' })).toBe(false);
  expect(await judge({ 'cgroup.controllers': 'cpu\n' })).toBe(false);
  expect([await judge({}, () => 0), await judge({}, () => 54321)]).toEqual([false, false]);
  expect(await isDelegated({ cgroup: folderOf(), pid: 7, uid: 1000 })).toBe(false);
});
