import {
  chmodSync,
  existsSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { readFolder, writeFolder } from '../../src/cli/folder.js';
import { TEMPLATES } from '../../src/runtimes/templates.js';
import { cliOf, listingImports } from '../support/cli.js';
import { AgentClient } from '../support/client.js';
import { folderOf, SAVED_AS } from '../support/folders.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl();
const cli = cliOf(pawl);
const pathsIn = async (folder: string) => (await readFolder(folder)).map(({ path }) => path);

describe('init', () => {
  it.each(['python', 'typescript'])('writes a %s agent that deploys and runs as it is', async (runtime) => {
    const cwd = folderOf();
    expect(await cli.run(['init', runtime, '--runtime', runtime], { cwd })).toMatchObject({ code: 0 });
    expect(await cli.run(['deploy', runtime], { cwd })).toMatchObject({ code: 0 });
    expect(await cli.json('run', runtime, '-p', 'name=Pawl')).toMatchObject({
      output: { greeting: 'Hello, Pawl!' },
    });
  });

  it('overwrites nothing', async () => {
    const cwd = folderOf({ 'requirements.txt': 'httpx' });
    expect(await cli.run(['init'], { cwd })).toMatchObject({ code: 0 });
    expect(readFileSync(join(cwd, 'requirements.txt'), 'utf8')).toBe('httpx');
    expect(await cli.run(['init', '-r', 'ts'], { cwd })).toMatchObject({ code: 1 });
    expect(readdirSync(cwd)).toEqual(['.venv', 'agent.py', 'requirements.txt']);
  });
});

describe('an entrypoint of another name', () => {
  it('is named once, which also tells the runtime', async () => {
    const cwd = folderOf({ 'src/job.ts': "import { output } from 'pawl/agent';\noutput(1);" });
    const deploy = (...words: string[]) => cli.run(['deploy', '-a', 'named', ...words], { cwd });
    expect(await deploy()).toMatchObject({ code: 1, stderr: expect.stringContaining('--entrypoint') });
    expect(await deploy('--entrypoint', 'src/job.ts')).toMatchObject({ code: 0 });
    expect(await cli.json('run', 'named')).toMatchObject({ output: 1 });
    writeFileSync(join(cwd, 'src/job.ts'), '');
    expect(await deploy()).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('Warning: src/job.ts holds no code'),
    });
  });

  it("is taken from the project's own command", async () => {
    const cwd = folderOf({
      'pyproject.toml': '[project.scripts]\napp = "app:main"',
      'src/app/__init__.py': 'import pawl\ndef main(): pawl.output(2)',
    });
    expect(await cli.run(['deploy', '-a', 'packaged'], { cwd })).toMatchObject({ code: 0 });
    expect(await cli.json('run', 'packaged')).toMatchObject({ output: 2 });
  });
});

describe('what is uploaded', () => {
  it('takes a link only to a file that is uploaded anyway', async () => {
    const folder = folderOf({ 'NOTES.md': 'notes', '.env': 'A=1' });
    symlinkSync('NOTES.md', join(folder, 'README.md'));
    expect(await readFolder(folder)).toMatchObject([{ content: 'notes' }, { content: 'notes' }]);
    symlinkSync('.env', join(folder, 'settings'));
    await expect(readFolder(folder)).rejects.toThrow('settings is a link');
  });

  it("follows the repository's .gitignore from above the agent's folder", async () => {
    const repository = folderOf({
      '.git/HEAD': '',
      '.gitignore': SAVED_AS['UTF-8 with a BOM']('secrets.json\r/agents/a/notes/\n/out\n'),
      'agents/a/agent.py': '',
      'agents/a/secrets.json': '',
      'agents/a/notes/x': '',
      'out/agent.py': '',
    });
    expect(await pathsIn(join(repository, 'agents/a'))).toEqual(['agent.py']);
    expect(await pathsIn(join(repository, 'out'))).toEqual(['agent.py']);
  });

  it("leaves out tokens, editors' files and a virtual environment of any name", async () => {
    const files = [
      'agent.py',
      '.npmrc',
      '.ENV',
      '.agent.py.swp',
      'agent.py~',
      'py3/pyvenv.cfg',
      'py3/lib/x.py',
      'conda/conda-meta/history',
      '.tox/log',
    ];
    expect(await pathsIn(folderOf(Object.fromEntries(files.map((path) => [path, '']))))).toEqual([
      'agent.py',
    ]);
  });

  it('is nothing, from a folder with no entrypoint', async () => {
    const { code, stderr } = await cli.run([
      'deploy',
      folderOf({ 'diary.txt': '' }),
      '--url',
      'http://127.0.0.1:1',
    ]);
    expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringContaining('NO_ENTRYPOINT') });
  });

  it.each([
    ['langgraph.json', 'Add a main.py'],
    ['src/mastra/index.ts', 'Add an agent.ts'],
  ])('is nothing from a template with %s, which lacks a script', async (file, advice) => {
    expect((await cli.run(['deploy', folderOf({ [file]: '' })])).stderr).toContain(advice);
  });

  it('is refused by the name of the limit when the request is too large', async () => {
    const cwd = folderOf({ ...saying('x'), 'data.txt': 'x'.repeat(40 * 2 ** 20) });
    expect(await cli.run(['deploy', '-a', 'large'], { cwd })).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('LIMIT_EXCEEDED'),
    });
  });
});

describe('pull', () => {
  it('gives back each byte of a version, and keeps local edits unless forced', async () => {
    const image = Buffer.from([0xff, 0, 0xd8]);
    const agent = await pawl.deployed({ ...saying('one'), 'data/a.jpg': image }, 'pulled');
    await agent.deploy(saying('two'));
    const cwd = folderOf();
    const code = () => readFileSync(join(cwd, 'pulled/agent.py'), 'utf8');
    await cli.run(['pull', 'pulled', '--from', 'v1'], { cwd });
    expect(readFileSync(join(cwd, 'pulled/data/a.jpg'))).toEqual(image);

    expect((await cli.run(['pull', 'pulled'], { cwd })).stderr).toMatch(/FILES_DIFFER.*agent\.py/);
    expect(code()).toContain('one');
    expect((await cli.run(['pull', 'pulled', '--force'], { cwd })).stderr).toMatch(/Also here.*data\/a\.jpg/);
    expect(code()).toContain('two');
  });

  it("keeps a script's executable bit, as do a run and a save that does not mention it", async () => {
    const code = 'import subprocess, pawl\npawl.output(subprocess.getoutput("./greet.sh"))';
    const files = { 'agent.py': code, 'greet.sh': '#!/bin/sh\necho hi' };
    const [cwd, copy] = [folderOf(files), folderOf()];
    const agent = await pawl.deployed(files, 'scripted');
    const deployWith = (mode: number) => {
      chmodSync(join(cwd, 'greet.sh'), mode);
      return cli.run(['deploy', '-a', 'scripted'], { cwd });
    };
    await deployWith(0o755);
    expect(await agent.run()).toMatchObject({ output: 'hi' });
    expect((await cli.run(['diff', 'scripted', 'v1', 'v2'])).stdout).toContain('greet.sh is now executable');

    await agent.save(`${code}\n`);
    await agent.deploy(files);
    expect(await agent.run()).toMatchObject({ output: 'hi', version: { number: 4 } });
    await cli.run(['pull', 'scripted'], { cwd: copy });
    const isExecutable = (path: string) => (statSync(join(copy, 'scripted', path)).mode & 0o100) > 0;
    expect(Object.keys(files).filter(isExecutable)).toEqual(['greet.sh']);

    await deployWith(0o644);
    expect(await agent.run()).toMatchObject({ output: expect.stringContaining('Permission denied') });
  });

  it('writes nothing outside its folder, through a link, or into .git', async () => {
    const [folder, outside] = [folderOf(), folderOf()];
    symlinkSync(outside, join(folder, 'link'));
    const write = (path: string) => writeFolder(folder, [{ path, content: 'x', base64: false }], true);
    await expect(write('../escaped')).rejects.toThrow('outside');
    await expect(write('link/x')).rejects.toThrow('through a link');
    expect(await write('.git/config')).toEqual(['.git/config']);
    expect(readdirSync(outside)).toEqual([]);
    expect(existsSync(join(folder, '.git'))).toBe(false);
    writeFileSync(join(folder, '.git'), 'gitdir: elsewhere');
    expect(await write('.git/config')).toEqual(['.git/config']);
  });

  it('round-trips a single file with the flag off', async () => {
    const legacy = cliOf(await startPawl({ flag: false }));
    const cwd = folderOf({ 'mine.ts': TEMPLATES.NODE['agent.ts']! });
    await legacy.json('agents', 'create', 'old', 'typescript');
    expect((await legacy.run(['agents', 'save', 'old', 'mine.ts'], { cwd })).stdout).toContain('single file');
    expect(await legacy.json('run', 'old')).toMatchObject({ output: { greeting: 'Hello, world!' } });
    await legacy.run(['pull', 'old'], { cwd });
    expect(readFileSync(join(cwd, 'old/agent.ts'), 'utf8')).toBe(TEMPLATES.NODE['agent.ts']);
  });
});

it("deploys an agent.py without loading the server's validators", async () => {
  const args = ['deploy', folderOf(saying('light')), '--agent', 'light'];
  const { stdout } = await cli.run(args, { env: listingImports() });
  expect(stdout).toContain('light v1 is live');
  expect(stdout).toContain('/agent-folder.js');
  expect(stdout).not.toMatch(/class-validator|zod/);
});

it('deploys each change under --watch, and outlives a bad one', async () => {
  const cwd = folderOf({ ...saying('one'), '.gitignore': '*.log' });
  const { printed, stop } = cli.spawn(['deploy', '--watch', '-a', 'watched'], { cwd });
  await until(() => printed.stdout.includes('v1 is live'));
  writeFileSync(join(cwd, 'ignored.log'), '');
  writeFileSync(join(cwd, 'agent.py'), 'def (');
  await until(() => printed.stderr.includes('SYNTAX_ERROR'));
  writeFileSync(join(cwd, 'agent.py'), saying('three')['agent.py']);
  await until(() => printed.stdout.match(/is live/g)!.length === 2);
  await stop();
  expect(await new AgentClient(pawl, 'watched').run()).toMatchObject({ output: 'three' });
});

it("gives an error's line even when its message names the file", async () => {
  const cwd = folderOf({ 'agent.ts': '', 'package.json': '{\n"a": 1,\n}' });
  expect((await cli.run(['deploy', '-a', 'lined'], { cwd })).stderr).toContain('package.json, line 3');
});
