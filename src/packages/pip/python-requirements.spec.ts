import { RequirementLimits } from '../requirement-limits.js';
import { translate } from './poetry.js';
import { readPythonRequirements } from './python-requirements.js';

function read(files: Record<string, string | Buffer>) {
  const tree = new Map(Object.entries(files).map(([path, content]) => [path, Buffer.from(content)]));
  const { items, faults } = readPythonRequirements(tree, new RequirementLimits(200), 'agent.py');
  return [...items.map(({ text }) => text), ...faults.map(({ line, message }) => `${line}: ${message}`)];
}

it.each<[unknown, string]>([
  ['^1.2.3', 'a>=1.2.3,<2'],
  ['^0.2.3', 'a>=0.2.3,<0.3'],
  ['^0.0.3', 'a>=0.0.3,<0.0.4'],
  ['^0.0', 'a>=0.0,<0.1'],
  ['^0', 'a>=0,<1'],
  ['^2.0b1', 'a>=2.0b1,<3'],
  ['~1.2.3', 'a>=1.2.3,<1.3'],
  ['~1', 'a>=1,<2'],
  ['~=1.2', 'a~=1.2'],
  ['1.2.*', 'a==1.2.*'],
  ['1.2', 'a==1.2'],
  ['*', 'a'],
  ['>= 1.2, < 1.5 != 1.3', 'a>=1.2,<1.5,!=1.3'],
  [{ version: '1', extras: ['b', 'c'], markers: 'os_name == "nt"' }, 'a[b,c]==1; (os_name == "nt")'],
  [{ python: '<3.9 || >=3.11.2' }, 'a; (python_version < "3.9" or python_full_version >= "3.11.2")'],
])("reads Poetry's %j", (constraint, text) => {
  expect(translate('a', constraint)).toEqual({ text });
});

const PROJECT = `[project]
name = "own"
dependencies = ["a>=1; python_version > '3'", "pawl"]
optional-dependencies = { Web_UI = ["b", "own[more]"], more = ["c", "own[web-ui]"], unused = ["d"] }
[dependency-groups]
dev = ["e"]`;
const A = "a>=1; python_version > '3'";

it.each<[string, Record<string, string | Buffer>, unknown[]]>([
  ['no group or extra', { 'pyproject.toml': PROJECT, 'requirements.txt': '# none' }, [A]],
  ['UTF-16', { 'pyproject.toml': Buffer.from(`\uFEFF${PROJECT.replaceAll('\n', '\r\n')}`, 'utf16le') }, [A]],
  [
    'extras that requirements.txt asks for',
    { 'pyproject.toml': PROJECT, 'requirements.txt': 'z\n-e .[web-ui]' },
    ['z', A, 'b', 'c'],
  ],
  ['requirements.txt first', { 'pyproject.toml': 'damaged', 'requirements.txt': 'z' }, ['z']],
  [
    'a script block next',
    {
      'pyproject.toml': PROJECT,
      'agent.py': '#!/bin/x\r\n# /// script\r\n#\r\n# dependencies = ["y"]\r\n# ///',
    },
    ['y'],
  ],
  [
    "setuptools' files",
    {
      'pyproject.toml':
        'project.dynamic = ["dependencies"]\ntool.setuptools.dynamic.dependencies.file = "deps.in"',
      'deps.in': 'x',
    },
    ['x'],
  ],
  [
    "Poetry's lists and extras",
    {
      'requirements.txt': '.[more]',
      'pyproject.toml':
        '[tool.poetry.dependencies]\na = [{ version = "1", python = "<3.9" }, { version = "2" }]\nb = { optional = true }\nc = { optional = true }\n[tool.poetry.extras]\nmore = ["b"]',
    },
    ['a==1; (python_version < "3.9")', 'a==2', 'b'],
  ],
  [
    'what it cannot install, by its line',
    {
      'pyproject.toml':
        '[project]\ndependencies = [\n"a",\n"b @ file:///b"]\n[tool.uv.sources]\nA = { path = "../a" }',
    },
    [expect.stringMatching(/^3: a comes from a path source/), expect.stringMatching(/^4: A URL/)],
  ],
  [
    'dependencies that a build would find',
    { 'pyproject.toml': '[project]\ndynamic = ["dependencies"]' },
    [expect.stringMatching(/^2: Dynamic/)],
  ],
])('reads %s', (_, files, expected) => {
  expect(read(files)).toEqual(expected);
});

it("names the script's own line when its block is damaged", () => {
  expect(() => read({ 'agent.py': '\n# /// script\n# dependencies = ?\n# ///\n' })).toThrow(
    /^agent.py, line 3/,
  );
});
