import { codesOf, succeeded } from '../support/client.js';
import { uploadsOf, type Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { projectsOn, versionsIn } from '../support/projects.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ flag: 'stored', variables: index.variables() }));
const { allow, deploy, outputOf, warningsOf } = projectsOn(pawl, 'PYTHON');

const project = (rest = '') => ({
  'pyproject.toml': `[project]\nname = "My-Digest"\nversion = "0.3.1"\n${rest}`,
});
const REPORT = 'import pawl, leaf\npawl.output(leaf.VERSION)\n';

beforeAll(async () => {
  await pawl.setFlag(true);
  for (const version of ['1.0', '1.1', '1.2', '2.0', '3.0rc1']) index.wheel('leaf', version);
  index.wheel('twig', '1.0', { requires: ['leaf<2'] });
  index.wheel('twig', '2.0', { requires: ['leaf>=2'] });
  await allow('leaf==1.1', 'leaf==1.2', 'leaf==2.0', 'leaf==3.0rc1');
  await allow('twig==1.0', 'twig==2.0');
});

describe('a project runs as it does for its author', () => {
  it.each<[string, Files, unknown, string?]>([
    [
      "uv's packaged application, with its own metadata",
      {
        ...project(
          'dependencies = ["leaf<2"]\n[project.scripts]\nother = "my_digest.b:x"\nmy-digest = "my_digest:main"\n[dependency-groups]\ndev = ["pytest"]',
        ),
        'src/my_digest/b.py':
          'from importlib.resources import files\nword = (files("my_digest") / "word.txt").read_text()',
        'src/my_digest/word.txt': 'hello',
        'src/my_digest/__init__.py': `import pawl
from importlib.metadata import version
from .b import word
def main() -> None:
    import leaf
    pawl.output([__name__, word, version("my-digest"), leaf.VERSION])`,
      },
      ['my_digest', 'hello', '0.3.1', '1.2'],
    ],
    [
      "Poetry's own tables",
      {
        'pyproject.toml':
          '[tool.poetry]\nname = "a"\npackages = [{ include = "own", from = "lib" }]\n[tool.poetry.dependencies]\npython = "^3.9"\nleaf = "^1.1"\nwin = { version = "*", platform = "win32" }',
        'lib/own/__init__.py': 'from leaf import VERSION',
        'agent.py': 'import pawl, own\npawl.output(own.VERSION)',
      },
      '1.2',
    ],
    [
      "the main module of the project's own package",
      {
        ...project(''),
        'src/my_digest/__init__.py': '',
        'src/my_digest/__main__.py': 'import pawl\npawl.output([__name__, __package__])',
      },
      ['__main__', 'my_digest'],
    ],
    [
      'a module of a package, with relative imports and a neighbour named after a package',
      {
        ...project('dependencies = ["leaf<2"]'),
        'src/app/__init__.py': 'ORDER = ["package"]',
        'src/app/leaf.py': 'import leaf\nVERSION = leaf.VERSION',
        'src/app/main.py':
          'import pawl, app\nfrom . import ORDER\nfrom .leaf import VERSION\nif __name__ == "__main__": pawl.output([ORDER is app.ORDER, VERSION, __package__])',
      },
      [true, '1.2', 'app'],
      'src/app/main.py',
    ],
    [
      'a script in a folder, with its neighbours',
      { 'jobs/run.py': 'import pawl, near\npawl.output(near.a)', 'jobs/near.py': 'a = 1' },
      1,
      'jobs\\run.py',
    ],
    [
      'main.py, beside a module called agent.py',
      { 'main.py': 'import pawl, agent\npawl.output(agent.a)', 'agent.py': 'a = 2' },
      2,
      'main.py',
    ],
    [
      'a command whose module also calls it',
      {
        ...project('[project.scripts]\ngo = "cli:go"'),
        'cli.py': 'import pawl\nruns = []\ndef go():\n    runs.append(1)\n    pawl.output(runs)\ngo()',
      },
      [1],
    ],
    [
      'a child process that imports from src',
      {
        ...project(),
        'src/own/__init__.py': 'print(3)',
        'main.py':
          'import pawl, subprocess, sys\npawl.output(int(subprocess.check_output([sys.executable, "-c", "import own"])))',
      },
      3,
    ],
  ])('%s', async (_, files, output, entrypoint) => {
    expect(await outputOf(files, { entrypoint })).toEqual(output);
  });

  it('a script that lists its own packages, also with the flag off', async () => {
    const agent = await pawl.deployed({
      'agent.py': `# /// script\n# dependencies = [\n#   "leaf<2",\n# ]\n# ///\n${REPORT}`,
    });
    expect(await agent.run()).toMatchObject({ output: '1.2' });
    succeeded(await pawl.setFlag(false, true));
    expect(await agent.run().finally(() => pawl.setFlag(true))).toMatchObject({
      output: '1.2',
      version: null,
    });
  });
});

describe('versions', () => {
  const needing = (dependencies: string[], rest = '') => ({
    ...project(`dependencies = ${JSON.stringify(dependencies)}\n${rest}`),
    'agent.py': REPORT,
  });
  const lockOf = (versions: Record<string, string>) =>
    Object.entries(versions)
      .map(([name, version]) => `[[package]]\nname = "${name}"\nversion = "${version}"\n`)
      .join('\n');

  it.each<[string[], string, string[]]>([
    [['leaf'], '', ['leaf 2.0']],
    [['leaf>=2rc1'], '', ['leaf 3.0rc1']],
    [['twig', 'leaf<2'], '', ['leaf 1.2', 'twig 1.0']],
    [['twig'], '[tool.uv]\nconstraint-dependencies = ["leaf<1.2", "unused>1"]', ['leaf 1.1', 'twig 1.0']],
  ])('are the highest that fit together: %s %s', async (dependencies, rest, chosen) => {
    expect(versionsIn(succeeded(await deploy(needing(dependencies, rest))))).toEqual(chosen);
  });

  it('that cannot be had are refused with who asked for them', async () => {
    expect((await deploy(needing(['twig==2.0', 'leaf<2']))).userErrors).toMatchObject([
      {
        code: 'CONFLICT',
        file: 'pyproject.toml',
        message: expect.stringContaining('twig 2.0 depends on leaf>=2'),
      },
    ]);
    expect((await deploy(needing(['absent']))).userErrors).toMatchObject([
      { code: 'NOT_ALLOWED', file: 'pyproject.toml', line: 4 },
    ]);
  });

  it.each(['uv.lock', 'poetry.lock'])('follow %s', async (file) => {
    expect(
      await outputOf({ ...needing(['twig']), [file]: lockOf({ Twig: '1.0', leaf: '1.1', pytest: '8.0' }) }),
    ).toBe('1.1');
  });

  it('keep every locked version but the one that no longer fits', async () => {
    const names = ['ash', 'elm', 'oak'];
    for (const name of names) for (const version of ['1.0', '2.0']) index.wheel(name, version);
    for (const version of ['1.0', '2.0']) await allow(...names.map((name) => `${name}==${version}`));
    const lock = lockOf({ ash: '1.0', elm: '1.0', oak: '1.0' });
    const files = { ...needing(['ash', 'elm>1', 'oak']), 'agent.py': 'print()', 'uv.lock': lock };
    expect(versionsIn(await deploy(files))).toEqual(['ash 1.0', 'elm 2.0', 'oak 1.0']);
  });

  it('are allowed from a project as its lock file has them', async () => {
    for (const version of ['1.0', '2.0']) index.wheel('root', version);
    const files = { ...needing(['root']), 'agent.py': 'print()', 'uv.lock': lockOf({ root: '1.0' }) };
    await pawl.must('packageAllow', { runtime: 'PYTHON', files: uploadsOf(files) });
    expect(versionsIn(await deploy(files))).toEqual(['root 1.0']);
  });

  it('depart from the lock file only where they must, say so, and catch up', async () => {
    const files = { ...needing(['twig']), 'uv.lock': lockOf({ twig: '1.0', leaf: '1.0' }) };
    const { agent, ...first } = await deploy(files);
    expect(versionsIn(first)).toEqual(['leaf 1.2', 'twig 1.0']);
    expect(first.version.buildLog).toMatch(
      /Warning: .*uv.lock: leaf 1.2 in place of 1.0\..*allow python leaf==1.0/,
    );
    await allow('leaf==1.0');
    const second = await agent.deploy(files);
    expect([versionsIn(second), await warningsOf(second)]).toEqual([['leaf 1.0', 'twig 1.0'], []]);
  });
});

it("installs a wheel's commands, scripts and data as pip does", async () => {
  index.wheel('kit', '1.0', {
    files: {
      'kit/cli.py': 'def main(): print("command")',
      'kit-1.0.dist-info/entry_points.txt': '[console_scripts]\nKit = kit.cli:main [more]\n',
      'kit-1.0.data/scripts/plain': '#!python\nprint("script")',
      'kit-1.0.data/purelib/loose.py': 'a = "loose"',
    },
  });
  await allow('kit');
  const agent = `import pawl, loose, subprocess, importlib.metadata as known
said = [subprocess.check_output(f"/site-packages/bin/{name}", text=True) for name in ("Kit", "plain")]
pawl.output([*said, loose.a, "loose.py" in map(str, known.files("kit"))])`;
  expect(await outputOf({ 'agent.py': agent, 'requirements.txt': 'kit' })).toEqual([
    'command\n',
    'script\n',
    'loose',
    true,
  ]);
});

it.each<[string, Files, object[]]>([
  ['an empty entrypoint', { 'agent.py': '# to do\n' }, [{ code: 'EMPTY_ENTRYPOINT' }]],
  [
    'an entrypoint that calls nothing',
    { 'agent.py': 'def main(): print(1)' },
    [{ code: 'EMPTY_ENTRYPOINT' }],
  ],
  [
    'an import in a function, also in a module that is imported late',
    { 'agent.py': 'def main():\n    import late\n    import absent\nmain()', 'late.py': 'import gone' },
    [
      { code: 'IMPORT_NOT_FOUND', file: 'agent.py', line: 3 },
      { code: 'IMPORT_NOT_FOUND', file: 'late.py', line: 1 },
    ],
  ],
  [
    'no import that is expected to fail',
    {
      'agent.py': `import sys, typing
if typing.TYPE_CHECKING: import a
if sys.platform == "win32": import b
def main():
    try: import c
    except (OSError, ImportError): pass
main()`,
    },
    [],
  ],
  [
    'another Python',
    { ...project('requires-python = ">=3.99"'), 'agent.py': 'print()' },
    [{ code: 'INTERPRETER_DIFFERS' }],
  ],
  [
    'dependencies that requirements.txt hides',
    { ...project('dependencies = ["twig"]'), 'requirements.txt': 'leaf<2', 'agent.py': 'print()' },
    [{ code: 'REQUIREMENTS_DIFFER' }],
  ],
])('warns of %s', async (_, files, warnings) => {
  expect(await warningsOf(succeeded(await deploy(files)))).toMatchObject(warnings);
});

describe('a named entrypoint', () => {
  const saying = (word: string) =>
    `import pawl\nPARAMS = [{"name": "${word}", "type": "string"}]\npawl.output("${word}")`;
  const files = { 'agent.py': saying('usual'), 'app/run.py': saying('named') };

  it('gives the PARAMS, and holds through saves, deploys and rollbacks until another is named', async () => {
    const { agent } = await deploy(files, { entrypoint: './app/run.py' });
    const serving = async () => [
      (await agent.run()).output,
      await agent.read('code activeVersion { entrypoint paramsSchema }'),
    ];
    const as = (word: string, entrypoint = 'app/run.py') => [
      word,
      { code: saying(word), activeVersion: { entrypoint, paramsSchema: [{ name: word }] } },
    ];
    expect(await serving()).toMatchObject(as('named'));
    await agent.save(saying('saved'));
    expect(await serving()).toMatchObject(as('saved'));
    expect(
      codesOf(await agent.deploy({ ...files, 'bad.py': 'import absent' }, { entrypoint: 'bad.py' })),
    ).toEqual(['IMPORT_NOT_FOUND']);
    await agent.deploy(files);
    expect(await serving()).toMatchObject(as('named'));
    await agent.deploy(files, { entrypoint: 'agent.py' });
    await agent.deploy(files);
    expect(await serving()).toMatchObject(as('usual', 'agent.py'));
    await pawl.sql(`update pawl.agent_versions set image_ref = null where entrypoint = 'app/run.py'`);
    succeeded(await agent.rollBack(2));
    await agent.deploy(files, { activate: false });
    expect(await serving()).toMatchObject(as('saved'));
    expect(await agent.read('latestVersion { entrypoint }')).toEqual({
      latestVersion: { entrypoint: 'app/run.py' },
    });
  });

  it.each(['absent.py', 'notes.txt', '../agent.py', ''])('cannot be "%s"', async (entrypoint) => {
    expect(await deploy({ ...files, 'notes.txt': '' }, { entrypoint })).toMatchObject({
      version: null,
      userErrors: [{ code: 'NO_ENTRYPOINT', field: 'entrypoint' }],
    });
  });
});
