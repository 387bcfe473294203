import { readdirSync, readFileSync } from 'node:fs';
import { applyPatch } from 'diff';
import pg from 'pg';
import { ImageBuilder } from '../../src/builds/image-builder.js';
import { adminCaller, ReleasesService, type BuildJob, type CheckedVersion } from '../../src/index.js';
import { BuildSandbox } from '../../src/packages/index.js';
import { ImagesService } from '../../src/builds/index.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { jobsDone } from '../support/jobs.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

const builder = new ScriptedBuilder();
const pawl = usePawl({ builder });
const act = (mutation: string, agent: AgentClient, input: object = {}, selection = '') =>
  agent.client.mutate(mutation, { agent: agent.name, ...input }, selection);

describe('staging', () => {
  it('stops at READY, lets a run name the version, and serves it once promoted', async () => {
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'), { activate: false });
    expect(await agent.run()).toMatchObject({ output: 'one' });
    expect((await agent.dispatch({ versionNumber: 2, wait: true })).run).toMatchObject({ output: 'two' });
    expect(
      await act('agentPromote', agent, { versionNumber: 2 }, 'activated agent { code } version { status }'),
    ).toMatchObject({
      activated: true,
      agent: { code: saying('two')['agent.py'] },
      version: { status: 'ACTIVE' },
    });
    expect(await agent.run()).toMatchObject({ output: 'two' });
  });

  it("checks a named run against that version's PARAMS, also when nothing is serving", async () => {
    const agent = await pawl.createAgent();
    await agent.deploy({ 'agent.py': 'PARAMS = [{"name": "a", "type": "integer"}]' }, { activate: false });
    await agent.deploy({ 'agent.py': FAILS_TO_BUILD });
    const refusals = (options: object) => agent.dispatch(options).then(codesOf);
    expect(await refusals({})).toEqual(['NOT_DEPLOYED']);
    expect(await refusals({ versionNumber: 1, params: { a: 'x' } })).toEqual(['PARAM_INVALID']);
    expect(await refusals({ versionNumber: 2 })).toEqual(['VERSION_NOT_BUILT']);
    expect(await refusals({ versionNumber: 3 })).toEqual(['VERSION_NOT_FOUND']);
    expect(await refusals({ agent: null, workflow: 'any', versionNumber: 1 })).toEqual(['INVALID_INPUT']);
    expect((await agent.dispatch({ versionNumber: 1, wait: true })).run.status).toBe('SUCCEEDED');
  });

  it('keeps unreleased code from a key that may only run, and from the legacy path', async () => {
    const agent = await pawl.deployed(saying('one'));
    const runner = agent.via(await pawl.withScopes(['RUN']));
    await expect(runner.dispatch({ versionNumber: 1 })).rejects.toThrow('FORBIDDEN');
    const legacy = agent.via(await pawl.sibling({ flag: false, worker: false }));
    expect(codesOf(await legacy.dispatch({ versionNumber: 1 }))).toEqual(['VERSIONING_DISABLED']);
  });

  it('promotes only forward', async () => {
    const agent = await pawl.deployed(saying('one'));
    for (const says of ['two', 'three', 'four']) await agent.deploy(saying(says), { activate: false });
    succeeded(await act('agentPromote', agent, { versionNumber: 3, canary: { percent: 5 } }));
    expect(codesOf(await act('agentPromote', agent, { versionNumber: 2 }))).toEqual(['PROMOTION_REJECTED']);
    await agent.rollBack(1);
    expect(codesOf(await act('agentPromote', agent, { versionNumber: 4 }))).toEqual(['PROMOTION_REJECTED']);
    expect(await agent.statuses()).toEqual({
      1: 'ACTIVE',
      2: 'SUPERSEDED',
      3: 'SUPERSEDED',
      4: 'SUPERSEDED',
    });
  });
});

describe('cancelling a build', () => {
  it('ends its process, never activates it, and frees its slot for the next save', async () => {
    const marker = `hang${process.pid}`;
    const isAlive = () =>
      readdirSync('/proc').some((pid) => {
        try {
          return readFileSync(`/proc/${pid}/comm`, 'utf8').trim() === marker;
        } catch {
          return false;
        }
      });
    const hangs = `import ctypes, time\nctypes.CDLL(None).prctl(15, b"${marker}")\nprint("hanging", flush=True)\ntime.sleep(3600)`;
    const build = async (version: CheckedVersion, job: BuildJob) => {
      if (version.number === 2) {
        const image = await server.get(ImagesService).openSingleFile(version.runtime, Buffer.from(hangs));
        await server.get(BuildSandbox).run(image, job);
      }
      return server.get(ImageBuilder).build(version, job);
    };
    const server: TestPawl = await startPawl({ builder: { build }, variables: { PAWL_BUILD_SLOTS: '1' } });
    const agent = await server.deployed(saying('one'));
    const waiting = agent.deploy(saying('two'));
    await until(
      async () => isAlive() && (await agent.read('latestVersion { stage }')).latestVersion.stage === 'BUILD',
    );

    const elsewhere = agent.via(await server.sibling({ worker: false }));
    succeeded(await act('buildCancel', elsewhere, { versionNumber: 2 }));
    expect(codesOf(await waiting)).toEqual(['BUILD_CANCELLED']);
    expect(await agent.deploy(saying('three'))).toMatchObject({ activated: true });
    await until(() => !isAlive());
    expect(await agent.statuses()).toEqual({ 1: 'SUPERSEDED', 2: 'FAILED', 3: 'ACTIVE' });
    expect(codesOf(await act('buildCancel', agent, { versionNumber: 3 }))).toEqual(['BUILD_ENDED']);
  });

  it('holds when the builder ignores it and finishes', async () => {
    const agent = await pawl.deployed(saying('one'));
    const hold = builder.hold(2);
    await agent.deploy(saying('two'), { wait: false });
    await hold.begun;
    succeeded(await act('buildCancel', agent, { versionNumber: 2 }));
    hold.release();
    await jobsDone(pawl, 'deploy');
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'FAILED' });
  });
});

describe('expectedVersion', () => {
  it('lets one of several editors through, and stores nothing for the others', async () => {
    const agent = await pawl.deployed(saying('one'));
    const saves = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((n) => agent.save(`print(${n})`, { expectedVersion: 1 })),
    );
    expect(saves.flatMap(codesOf)).toEqual(Array(5).fill('VERSION_CONFLICT'));
    expect(await agent.statuses()).toEqual({ 1: 'SUPERSEDED', 2: 'ACTIVE' });
  });

  it('is not tripped by a failed or an undone version, and is by a staged one', async () => {
    const agent = await pawl.createAgent();
    succeeded(await agent.deploy(saying('one'), { expectedVersion: 0 }));
    await agent.deploy(saying('two'));
    await agent.rollBack(1);
    await agent.save(FAILS_TO_BUILD);
    succeeded(await agent.deploy(saying('four'), { expectedVersion: 1, activate: false }));
    for (const expectedVersion of [0, 1, 9])
      expect(codesOf(await agent.save('print(5)', { expectedVersion }))).toEqual(['VERSION_CONFLICT']);
  });

  it('notices a legacy save, and is refused rather than ignored on that path', async () => {
    const agent = await pawl.deployed(saying('one'));
    const legacy = agent.via(await pawl.sibling({ flag: false, worker: false }));
    expect(codesOf(await legacy.save('print(2)', { expectedVersion: 1 }))).toEqual(['VERSIONING_DISABLED']);
    await legacy.save('print(2)');
    expect(codesOf(await agent.save('print(3)', { expectedVersion: 1 }))).toEqual(['VERSION_CONFLICT']);
    succeeded(await agent.save('print(3)', { expectedVersion: 0 }));
  });
});

describe('archiving', () => {
  it('stops saves, runs, the canary and builds in flight, until the agent is restored', async () => {
    const agent = await pawl.deployed(saying('one'));
    await agent.deploy(saying('two'), { canary: { percent: 100 } });
    const hold = builder.hold(3);
    const inFlight = agent.deploy(saying('three'));
    await hold.begun;
    succeeded(await act('agentArchive', agent));
    const legacy = agent.via(await pawl.sibling({ flag: false, worker: false }));
    const refused = [
      agent.save(''),
      legacy.save(''),
      agent.rollBack(1),
      agent.dispatch(),
      agent.dispatch({ versionNumber: 1 }),
    ];
    expect((await Promise.all(refused)).flatMap(codesOf)).toEqual(Array(5).fill('AGENT_ARCHIVED'));
    const listed = async (archived: boolean) =>
      (
        await pawl.query(
          `{ agents(archived: ${archived}, search: "${agent.name.slice(2).toUpperCase()}") { nodes { name } } }`,
        )
      ).nodes;
    expect([await listed(false), await listed(true)]).toEqual([[], [{ name: agent.name }]]);

    succeeded(await act('agentRestore', agent));
    hold.release();
    expect(await inFlight).toMatchObject({ activated: false });
    expect(await agent.run()).toMatchObject({ output: 'one' });
  });
});

it('says who did what, and why', async () => {
  const agent = await pawl.deployed(saying('one'));
  const editor = agent.via(await pawl.withScopes(['DEPLOY']));
  await editor.deploy(saying('two'), { activate: false, note: 'Shorter prompt' });
  await act('agentPromote', agent, { versionNumber: 2, reason: 'Tried it' });
  await editor.rollBack(1, { reason: 'It loops' });
  expect(codesOf(await editor.rollBack(1, { reason: 'a\0b' }))).toEqual(['INVALID_INPUT']);
  const { history } = await agent.read('history(first: 3) { nodes { actor action detail } }');
  const key = expect.stringContaining('test');
  expect(history.nodes).toEqual([
    { actor: key, action: 'version.rolledBack', detail: { version: 1, reason: 'It loops' } },
    { actor: 'admin', action: 'version.promoted', detail: { version: 2, reason: 'Tried it' } },
    { actor: key, action: 'version.saved', detail: { version: 2, note: 'Shorter prompt' } },
  ]);
});

describe('with real packages', () => {
  const index = usePackageIndex();
  const real = usePawl(() => ({ variables: index.variables() }));
  beforeAll(async () => {
    for (const version of ['1.0', '2.0']) {
      index.wheel('lib', version);
      await real.must('packageAllow', { runtime: 'PYTHON', specs: [`lib==${version}`] });
    }
  });
  const using = (version: string, start = '') => ({
    'agent.py': `${start}import pawl, lib\npawl.output(lib.VERSION)\n`,
    'requirements.txt': `lib==${version}\n`,
  });

  it('compares the files, packages and PARAMS of two versions', async () => {
    const params = (...fields: string[]) =>
      `PARAMS = [${fields.map((each) => `{"type": "string", ${each}}`)}]\n`;
    const before = {
      ...using('1.0', params('"name": "a"', '"name": "b"', '"name": "c"')),
      'old.txt': 'x',
      'same.txt': 'x',
    };
    const after = {
      ...using('2.0', params('"name": "b", "required": True', '"name": "c"')),
      'new.bin': Buffer.from([255]),
      'same.txt': 'x',
    };
    const agent = await real.deployed(before);
    await agent.deploy(after);
    const { diff } = await agent.read(
      'diff(from: 1, to: 2) { files { path change binary patch } packages { name change before after } params { name change } }',
    );
    expect(diff).toMatchObject({
      files: [
        { path: 'agent.py', change: 'CHANGED' },
        { path: 'new.bin', change: 'ADDED', binary: true, patch: null },
        { path: 'old.txt', change: 'REMOVED' },
        { path: 'requirements.txt', change: 'CHANGED' },
      ],
      packages: [{ name: 'lib', change: 'CHANGED', before: '1.0', after: '2.0' }],
      params: [
        { name: 'a', change: 'REMOVED' },
        { name: 'b', change: 'CHANGED' },
      ],
    });
    expect(applyPatch(before['agent.py'], diff.files[0].patch)).toBe(after['agent.py']);
  });

  it('rolls back during a canary with the index down: one step, no rebuild, and the canary ends', async () => {
    const agent = await real.deployed(using('1.0'));
    await agent.deploy(using('2.0'));
    await agent.deploy(using('2.0', '# edited\n'), { canary: { percent: 100 } });
    const builds = vi.spyOn(ImageBuilder.prototype, 'build');
    index.state.down = true;
    expect(await agent.rollBack(1)).toMatchObject({ activated: true });
    expect(await agent.run()).toMatchObject({ output: '1.0' });
    index.state.down = false;
    expect(builds).not.toHaveBeenCalled();
    expect(await agent.read('canary { state } version(number: 3) { canary { state } }')).toEqual({
      canary: null,
      version: { canary: { state: 'ENDED' } },
    });
  });

  it('neither promotes a revoked package by itself, nor without force, and finds them for a page at once', async () => {
    const agent = await real.deployed(using('1.0'));
    await agent.deploy(using('2.0'), { canary: { percent: 100, minRuns: 1 } });
    for (const edit of [3, 4, 5]) await agent.deploy(using('2.0', `# ${edit}\n`), { activate: false });
    await real.must('packageRevoke', { runtime: 'PYTHON', name: 'lib', version: '2.0' });
    const list = () => agent.read('versions { nodes { revokedPackages { version } } }');
    expect((await list()).versions.nodes.map((each: any) => each.revokedPackages.length)).toEqual([
      1, 1, 1, 1, 0,
    ]);
    expect(await statementsOf(list, /pawl"?\."?packages|as lock from/)).toHaveLength(2);

    await agent.run();
    await until(async () => (await agent.statuses())[2] === 'SUPERSEDED');
    expect(codesOf(await act('agentPromote', agent, { versionNumber: 3 }))).toEqual(['REVOKED']);
    succeeded(await act('agentPromote', agent, { versionNumber: 3, force: true }));
  });
});

async function statementsOf(work: () => Promise<unknown>, wanted: RegExp) {
  const sent = vi.spyOn(pg.Client.prototype, 'query');
  await work();
  const texts = sent.mock.calls.map(([statement]: any[]) => statement.text ?? statement);
  sent.mockRestore();
  return texts.filter((text) => wanted.test(text));
}

it('writes a save, the end of its build and a rollback in one statement each', async () => {
  const agent = await pawl.deployed(saying('one'));
  const releases = pawl.get(ReleasesService);
  const writes = /(insert into|update) pawl\.(agent|changes|file_contents)/;
  const save = () => releases.save(adminCaller(), { agent: agent.name, code: 'print(2)' });
  expect(await statementsOf(save, writes)).toHaveLength(2);
  const rollBack = () => releases.rollBack(adminCaller(), { agent: agent.name, versionNumber: 1 });
  expect(await statementsOf(rollBack, writes)).toHaveLength(1);
});
