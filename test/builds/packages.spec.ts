import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { SAVED_AS } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ flag: 'stored', variables: index.variables() }));
const allow = (runtime: string, ...specs: string[]) =>
  pawl.must('packageAllow', { runtime, specs }, 'packages { name version }');
beforeAll(() => pawl.setFlag(true));

describe('Python', () => {
  const reporting = (module: string) => `import pawl, ${module}\npawl.output(${module}.VERSION)\n`;
  const deploy = async (requirements: string | Buffer) =>
    (await pawl.createAgent()).deploy({ 'agent.py': '', 'requirements.txt': requirements });
  let baseHash: string;

  beforeAll(async () => {
    baseHash = index.wheel('base-lib', '1.0');
    index.wheel('base-lib', '2.0');
    index.wheel('add-on', '1.0');
    index.wheel('top', '1.0', { requires: ['base-lib<2', 'add-on; extra == "more"'] });
    await allow('PYTHON', 'top[more]');
    await allow('PYTHON', 'base-lib==2.0');
  });

  it('runs an agent with real wheels and their closure, with the outside index down', async () => {
    index.state.down = true;
    const agent = await pawl
      .deployed({ 'agent.py': `import top\n${reporting('base_lib')}`, 'requirements.txt': 'Top[more]\n' })
      .finally(() => (index.state.down = false));
    expect(await agent.run()).toMatchObject({ output: '1.0' });
    expect((await agent.read('activeVersion { packages { name } }')).activeVersion.packages).toEqual([
      { name: 'add-on' },
      { name: 'base-lib' },
      { name: 'top' },
    ]);
  });

  it('installs nothing for an edit to the code, and keeps the lock until an upgrade is asked for', async () => {
    index.wheel('moving', '1.0');
    await allow('PYTHON', 'moving');
    const agent = await pawl.createAgent();
    const first = await agent.deploy({ 'agent.py': '', 'requirements.txt': 'moving' });
    expect(first.version.buildLog).toContain('Successfully installed');
    index.wheel('moving', '1.1');
    await allow('PYTHON', 'moving');
    const files = { 'agent.py': reporting('moving'), 'requirements.txt': '# a comment\nmoving\n' };
    const { version } = await agent.deploy(files);
    expect(version.buildLog).not.toMatch(/Collecting|install/i);
    expect(version.imageRef.split(':')[1]).toBe(first.version.imageRef.split(':')[1]);
    expect(await agent.run()).toMatchObject({ output: '1.0' });
    await agent.deploy(files, { upgrade: true });
    expect(await agent.run()).toMatchObject({ output: '1.1' });
  });

  it.each(Object.entries(SAVED_AS))('reads requirements saved as %s', async (_, save) => {
    const { version } = await deploy(save('\nBase_Lib >=1\ncolorama; sys_platform == "win32"\n'));
    expect(version.packages).toEqual([{ name: 'base-lib', version: '2.0' }]);
  });

  it("enforces a compiled lockfile's hashes, and the old version serves", async () => {
    const locked = (hash: string) => ({
      'agent.py': reporting('base_lib'),
      'requirements.txt': `base-lib==1.0 \\\n    --hash=sha256:${'0'.repeat(64)} \\\n    --hash=sha256:${hash}\n    # via top\n`,
    });
    const agent = await pawl.deployed(locked(baseHash));
    expect((await agent.deploy(locked('1'.repeat(64)))).userErrors).toMatchObject([
      { code: 'HASH_MISMATCH', stage: 'REQUIREMENTS', line: 1 },
    ]);
    expect(await agent.run()).toMatchObject({ output: '1.0', version: { number: 1 } });
  });

  it('reports every fault at once, by package and line', async () => {
    const { userErrors } = await deploy(
      'unknown>=2\nbase-lib==9\n-e .\n--index-url http://localhost\nx @ https://example.com/x.whl\n',
    );
    expect(userErrors).toMatchObject([
      {
        code: 'NOT_ALLOWED',
        line: 1,
        field: 'unknown',
        message: expect.stringContaining("pawl packages allow python 'unknown>=2'"),
      },
      { code: 'VERSION_NOT_ALLOWED', line: 2, message: expect.stringMatching(/1\.0, 2\.0|2\.0, 1\.0/) },
      ...[3, 4, 5].map((line) => ({ code: 'UNSUPPORTED', line })),
    ]);
    expect(codesOf(await deploy('top\nbase-lib==2.0'))).toEqual(['CONFLICT']);
    expect(codesOf(await deploy(Array.from({ length: 201 }, (_, n) => `p${n}`).join('\n')))).toEqual([
      'TOO_MANY',
    ]);
  });

  it('blocks a revoked package from new deploys, shows it on versions, and makes a rollback take force', async () => {
    index.wheel('risky', '1.0');
    await allow('PYTHON', 'risky');
    const files = { 'agent.py': reporting('risky'), 'requirements.txt': 'risky' };
    const agent = await pawl.deployed(files);
    await pawl.must('packageRevoke', { runtime: 'PYTHON', name: 'Risky' });
    expect(codesOf(await agent.deploy(files))).toEqual(['REVOKED']);
    expect(await agent.read('activeVersion { revokedPackages { name } }')).toEqual({
      activeVersion: { revokedPackages: [{ name: 'risky' }] },
    });
    await agent.deploy({ 'agent.py': '' });
    expect(codesOf(await agent.rollBack(1))).toEqual(['REVOKED']);
    expect(await agent.rollBack(1, { force: true })).toMatchObject({ activated: true });
    expect(await agent.run()).toMatchObject({ output: '1.0' });
  });

  it('gives single-file runs their packages, and carries them into the first version', async () => {
    await pawl.must('singleFilePackagesSet', { runtime: 'PYTHON', specs: ['add-on'] });
    await pawl.setFlag(false, true);
    const agent = await pawl.createAgent();
    await agent.save(reporting('add_on'));
    expect(await agent.run()).toMatchObject({ output: '1.0', version: null });
    await pawl.setFlag(true);
    expect(await agent.save(`# edited\n${reporting('add_on')}`)).toMatchObject({
      version: { number: 2, packages: [{ name: 'add-on' }] },
    });
    await pawl.setFlag(false, true);
    expect(await agent.run().finally(() => pawl.setFlag(true))).toMatchObject({ output: '1.0' });
  });

  it('refuses to allow an option, a URL, or a package that the index lacks', async () => {
    const tryAllow = async (spec: string) =>
      codesOf(await pawl.mutate('packageAllow', { runtime: 'PYTHON', specs: [spec] }));
    expect(await tryAllow('--no-binary=:all:')).toEqual(['UNSUPPORTED']);
    expect(await tryAllow('git+https://example.com/x')).toEqual(['UNSUPPORTED']);
    expect(await tryAllow('absent')).toEqual(['DOWNLOAD_FAILED']);
  });
});

describe('TypeScript', () => {
  const needing = (dependencies: object) => JSON.stringify({ dependencies }, null, 2);

  beforeAll(async () => {
    const semver = join(ROOT, 'node_modules', 'semver');
    index.tarballOf(semver, JSON.parse(readFileSync(join(semver, 'package.json'), 'utf8')));
    index.tarball('@scope/leaf', '1.2.3');
    index.tarball('other', '1.0.0');
    const scripts = Object.fromEntries(
      ['preinstall', 'install', 'postinstall'].map((name) => [name, 'echo > ran; exit 1']),
    );
    index.tarball('scripted', '1.2.0', { scripts, dependencies: { '@scope/leaf': '^1' } });
    await allow('NODE', 'semver', 'scripted', 'other@1');
  });

  it('runs an agent with a real npm package, and executes no install script', async () => {
    const agent = await pawl.deployed({
      'package.json': needing({ semver: 'latest', scripted: '^1.2.0', alias: 'npm:other@1' }),
      'agent.ts': `
import { existsSync } from 'node:fs';
import { output } from 'pawl/agent';
import inc from 'semver/functions/inc';
import { version } from 'scripted';
import { version as aliased } from 'alias';
output([inc(version, 'minor'), aliased, existsSync('/node_modules/scripted/index.js'), existsSync('/node_modules/scripted/ran')]);`,
    });
    expect(await agent.run()).toMatchObject({ output: ['1.3.0', '1.0.0', true, false] });
    const { version } = await agent.save("import 'scripted';");
    expect(version).toMatchObject({
      status: 'ACTIVE',
      buildLog: expect.not.stringMatching(/Installing|added/),
    });
    expect(version.packages).toContainEqual({ name: '@scope/leaf', version: '1.2.3' });
  });

  it('refuses unsupported forms by name, and checks an alias by its real name', async () => {
    const dependencies = {
      a: 'catalog:',
      b: 'workspace:*',
      c: 'file:../c',
      d: 'someone/repo',
      semver: 'npm:unlisted@1',
    };
    const { userErrors } = await (
      await pawl.createAgent('NODE')
    ).deploy({ 'agent.ts': '', 'package.json': needing(dependencies) });
    expect(userErrors).toMatchObject([
      { code: 'UNSUPPORTED', line: 3, message: expect.stringContaining('catalog:') },
      { code: 'UNSUPPORTED', line: 4, message: expect.stringContaining('workspace:') },
      { code: 'UNSUPPORTED', line: 5, message: expect.stringContaining('file:') },
      { code: 'UNSUPPORTED', line: 6, message: expect.stringContaining('git') },
      { code: 'NOT_ALLOWED', line: 7, message: expect.stringContaining('unlisted') },
    ]);
  });
});
