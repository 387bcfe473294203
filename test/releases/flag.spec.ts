import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { codesOf } from '../support/client.js';
import { saying, startPawl } from '../support/pawl.js';
import { ScriptedBuilder } from '../support/scripted-builder.js';
import { until } from '../support/until.js';

const codeSaying = (text: string) => saying(text)['agent.py'];

describe('with the flag off', () => {
  it('is off by default, writes no version, binds none, and stores the code byte for byte', async () => {
    const pawl = await startPawl({ flag: 'stored' });
    const agent = await pawl.createAgent();
    const code =
      '\uFEFFimport pawl\r\nPARAMS = [{"name": "n", "type": "integer"}]  \r\n\r\npawl.output([pawl.params["n"], "é😀"])\t';
    expect(await agent.save(code)).toMatchObject({ activated: false, version: null, agent: { code } });
    expect(await agent.run({ n: '5' })).toMatchObject({ output: [5, 'é😀'], version: null });
    expect(await pawl.sql('select from pawl.agent_versions')).toEqual([]);
    expect(await pawl.sql('select version_id from pawl.agent_runs')).toEqual([{ versionId: null }]);
    expect(codesOf(await agent.deploy(saying('one')))).toEqual(['VERSIONING_DISABLED']);
    expect(codesOf(await agent.rollBack(1))).toEqual(['VERSIONING_DISABLED']);
  });

  it('runs the code as it stood at dispatch', async () => {
    const pawl = await startPawl({ flag: false, worker: false });
    const agent = await pawl.createAgent('NODE');
    await agent.save('const word: string = "before"; console.log(word);');
    const { run } = await agent.dispatch();
    await agent.save('console.log("after");');
    await pawl.sibling({ worker: true });
    expect(await pawl.waitForRun(run.id)).toMatchObject({ logText: 'before\n' });
  });

  it('refuses bad PARAMS at save, and blames the agent for code that does not start', async () => {
    const agent = await (await startPawl({ flag: false })).createAgent();
    await agent.save('def broken(:');
    expect((await agent.save('PARAMS = load()')).userErrors).toMatchObject([{ stage: 'PARAMS', line: 1 }]);
    expect(codesOf(await agent.save('print("\0")'))).toEqual(['BAD_ENCODING']);
    expect(await agent.run()).toMatchObject({
      error: { code: 'AGENT_ERROR', message: expect.stringContaining('line 1') },
    });
  });
});

describe('a flip', () => {
  it('adopts legacy code once, as a version with no image that runs and can be rolled back to', async () => {
    const pawl = await startPawl({ flag: 'stored' });
    const agent = await pawl.createAgent();
    await agent.save(codeSaying('legacy'));
    await pawl.setFlag(true);
    const runs = await Promise.all([1, 2, 3, 4].map(() => agent.run()));
    expect(runs).toMatchObject(runs.map(() => ({ output: 'legacy', version: { number: 1 } })));
    await agent.save(codeSaying('versioned'));
    expect(await agent.rollBack(1)).toMatchObject({
      version: { legacy: true, imageRef: null, status: 'ACTIVE' },
    });
    expect(await agent.run()).toMatchObject({ output: 'legacy' });
  });

  it('never changes which code runs, in either direction', async () => {
    const pawl = await startPawl({ flag: 'stored' });
    await pawl.setFlag(true);
    const agent = await pawl.deployed(saying('deployed'));
    await pawl.setFlag(false);
    expect(await agent.run()).toMatchObject({ output: 'deployed', version: null });
    await agent.save(codeSaying('saved while off'));
    await pawl.setFlag(true);
    expect(await agent.run()).toMatchObject({ output: 'saved while off', version: { number: 2 } });
  });

  it('names the agents that would be stranded, takes force, and never runs half a program', async () => {
    const pawl = await startPawl({ flag: 'stored' });
    await pawl.setFlag(true);
    const agent = await pawl.deployed({ 'agent.py': 'import helper', 'helper.py': '' }, 'several-files');
    await pawl.deployed({ ...saying('fine'), 'requirements.txt': '# nothing\n' }, 'one-file');
    const [refusal] = (await pawl.setFlag(false)).userErrors;
    expect(refusal).toMatchObject({
      code: 'AGENTS_STRANDED',
      message: expect.stringMatching(/: default\/several-files\./),
    });
    expect(await pawl.setFlag(false, true)).toMatchObject({ flag: { enabled: false } });
    expect(codesOf(await agent.dispatch())).toEqual(['VERSIONING_DISABLED']);
    expect(await pawl.query('{ flagProblems { code } }')).toEqual([{ code: 'AGENTS_STRANDED' }]);
  });

  it('leaves a build that ends after the flag went off READY', async () => {
    const builder = new ScriptedBuilder();
    const pawl = await startPawl({ flag: 'stored', builder });
    await pawl.setFlag(true);
    const agent = await pawl.deployed(saying('one'));
    const slow = builder.hold(2);
    const second = agent.deploy(saying('two'));
    await slow.begun;
    await pawl.setFlag(false);
    slow.release();
    expect(await second).toMatchObject({ activated: false, version: { status: 'READY' } });
    expect(await agent.run()).toMatchObject({ output: 'one' });
  });

  it('keeps a legacy save that overtakes a build on a server whose flag is still on', async () => {
    const builder = new ScriptedBuilder();
    const on = await startPawl({ builder });
    const off = await on.sibling({ flag: false, worker: false });
    const agent = await on.createAgent();
    const slow = builder.hold(1);
    const deploy = agent.deploy(saying('older'));
    await slow.begun;
    await agent.via(off).save(codeSaying('newer'));
    slow.release();
    expect(await deploy).toMatchObject({ activated: false });
    expect(await agent.run()).toMatchObject({ output: 'newer' });
  });

  it('reaches another process', async () => {
    const pawl = await startPawl({ flag: 'stored' });
    const other = await pawl.sibling();
    expect(await other.query('{ flags { enabled } }')).toEqual([{ enabled: false }]);
    await pawl.setFlag(true);
    await until(async () => (await other.query('{ flags { enabled } }'))[0].enabled);
  });

  it('says why a Python under /tmp cannot run agents', async () => {
    const folder = mkdtempSync('/tmp/python-');
    const python = join(folder, 'python3');
    writeFileSync(python, `#!/bin/sh\necho '${JSON.stringify({ executable: python })}'`, { mode: 0o755 });
    const pawl = await startPawl({ flag: 'stored', variables: { PAWL_PYTHON: python } });
    const { userErrors } = await pawl.setFlag(true).finally(() => rmSync(folder, { recursive: true }));
    expect(userErrors).toMatchObject([{ message: expect.stringContaining('is under /tmp') }]);
  });

  it('is refused while the variable decides, and when a trial build fails', async () => {
    expect(codesOf(await (await startPawl({ flag: false })).setFlag(true))).toEqual(['FLAG_LOCKED']);
    const pawl = await startPawl({ flag: 'stored', variables: { PAWL_PYTHON: 'no-such-python' } });
    expect((await pawl.setFlag(true)).userErrors).toMatchObject([
      { code: 'TRIAL_BUILD_FAILED', message: expect.stringContaining('no-such-python') },
    ]);
    expect(await pawl.query('{ flags { enabled } }')).toEqual([{ enabled: false }]);
  });
});
