import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { folderOf, uploadsOf, type Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
const allow = (runtime: string, files: Files) =>
  pawl.mutate('packageAllow', { runtime, files: uploadsOf(files) }, 'packages { name version } warnings');

it("allows a folder's packages, shows its progress, and says why it picked an old one", async () => {
  index.wheel('base', '1.0');
  index.wheel('frame', '0.24', { requires: ['base'] });
  index.wheel('frame', '1.85', { python: '>=3.99' });
  const cwd = folderOf({ ...saying('hi'), 'requirements.txt': '-r more.txt\r\n', 'more.txt': 'frame\r\n' });
  const { stdout, stderr } = await cliOf(pawl).run(['packages', 'allow', '--from', '.'], { cwd });
  expect(stdout).toMatch(/base +1.0 +allowed\npython +frame +0.24 +allowed/);
  expect(stderr).toContain('Fetching base');
  expect(stderr).toContain('Picked frame 0.24, because frame 1.85 needs Python >=3.99');

  await pawl.must('packageRevoke', { runtime: 'PYTHON', name: 'frame' });
  expect(codesOf(await allow('PYTHON', { 'requirements.txt': 'frame' }))).toEqual(['REVOKED']);
});

it('says which Node the newest major needs, and when the only one that fits needs another', async () => {
  index.tarball('frame', '0.24.0');
  index.tarball('frame', '1.85.0', { engines: { node: '>=99' } });
  const asking = (frame: string) =>
    allow('NODE', { 'package.json': JSON.stringify({ dependencies: { frame } }) });
  expect(await asking('*')).toMatchObject({
    packages: [{ version: '0.24.0' }],
    warnings: [expect.stringContaining('Picked frame 0.24.0, because frame 1.85.0 needs Node >=99')],
  });
  expect((await asking('^1')).warnings).toEqual([expect.stringContaining('so it may fail')]);
});

it("allows the versions in a project's lock file, also of what its packages need", async () => {
  for (const version of ['1.0.0', '1.1.0']) {
    index.wheel('inner', version);
    index.wheel('outer', version, { requires: ['inner'] });
    index.tarball('inner', version);
    index.tarball('outer', version, { dependencies: { inner: '^1' } });
  }
  const locked = ['inner', 'outer'].map((name) => ({ name, version: '1.0.0' }));
  const python = {
    'pyproject.toml': '[project]\nname = "bot"\ndependencies = ["outer"]\n',
    'uv.lock': locked.map(({ name }) => `[[package]]\nname = "${name}"\nversion = "1.0.0"\n`).join(''),
  };
  const node = {
    'package.json': '{ "dependencies": { "outer": "^1" } }',
    // It does not say that outer needs inner. That has to come from the registry.
    'package-lock.json': JSON.stringify({
      packages: Object.fromEntries(locked.map(({ name, version }) => [`node_modules/${name}`, { version }])),
    }),
  };
  const expected = { packages: locked, warnings: [], userErrors: [] };
  expect(await allow('PYTHON', python)).toEqual(expected);
  const constrained = `${python['pyproject.toml']}[tool.uv]\nconstraint-dependencies = ["inner<1.1", "outer<1.1"]\n`;
  expect(await allow('PYTHON', { 'pyproject.toml': constrained })).toEqual(expected);
  expect(await allow('NODE', node)).toEqual(expected);
  expect(
    await allow('PYTHON', { ...python, 'uv.lock': python['uv.lock'].replace('1.0.0', '0.9') }),
  ).toMatchObject({
    warnings: [expect.stringContaining("The lock file's versions could not be used")],
    userErrors: [],
  });
});

it('offers the admin, and no one else, to allow what a deploy lacks', async () => {
  index.wheel('offered', '1.0');
  const cwd = folderOf({ ...saying('hi'), 'requirements.txt': 'offered' });
  const args = ['deploy', '-a', 'bot'];
  const author = await cliOf(await pawl.withScopes(['DEPLOY', 'READ'])).run(args, { cwd, terminal: true });
  expect(author).toMatchObject({ code: 1, stdout: expect.stringContaining('pawl packages allow --from .') });

  const admin = cliOf(pawl).spawn(args, { cwd, terminal: true });
  await until(() => admin.printed.stdout.includes('Allow offered'));
  admin.child.stdin.write('y\r');
  expect(await admin.ended).toMatchObject({ code: 0, stdout: expect.stringContaining('bot v3 is live') });
});
