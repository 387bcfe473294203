import type { Files } from '../../../test/support/folders.js';
import {
  faultsOf,
  headOf,
  projectOf,
  resource,
  yamlOf,
  type ProjectSpecs,
} from '../../../test/support/project.js';
import { loadProject } from './compile.js';

const faultsIn = (files: Files, environment?: string) => faultsOf(() => loadProject(files, environment));
const http = (http: object, rest: object = {}): ProjectSpecs => ({
  tools: { api: { type: 'http', http: { baseUrl: 'https://example.com', ...http }, ...rest } },
});

it('reports every error at once, by file and line', () => {
  const faults = faultsIn({
    'project.yaml': `${headOf('Project', 'p')}spec:\n  imports:\n    - parts\n    - gone.yaml\n`,
    'parts/agent.yaml': `${headOf('Agent', 'a')}spec:\n  polcy: x\n  tols: []\n  tools:\n    - broken\n    - wrong\n    - wrnog\n  input: { schema: in.json }\n`,
    'parts/broken.yaml': `${headOf('Tool', 'broken')}spec:\n  type: mock\n    safety: {}\n`,
    'parts/tools.yaml': `${headOf('Tool', 'wrong')}spec:\n  type: htp\n---\n${headOf('Agent', 'a')}`,
    'in.json': '{\n  "type": "object"\n  "required": []\n}',
  });
  expect(faults.map(({ file, line, code, message }) => `${file}:${line} ${code} ${message}`)).toEqual([
    expect.stringMatching(/^in.json:3 SCHEMA_INVALID/),
    'parts/agent.yaml:5 UNKNOWN_KEY Agent "a", polcy: Unknown key "polcy". Did you mean "policy"?',
    'parts/agent.yaml:6 UNKNOWN_KEY Agent "a", tols: Unknown key "tols". Did you mean "tools"?',
    'parts/agent.yaml:10 UNKNOWN_REFERENCE Agent "a", tools.2: The project has no Tool "wrnog". Did you mean "wrong"?',
    expect.stringMatching(/^parts\/broken.yaml:5 YAML_INVALID/),
    'parts/tools.yaml:5 INVALID_FIELD Tool "wrong", type: This is not a known value. Did you mean "http"?',
    'parts/tools.yaml:9 DUPLICATE_RESOURCE Agent "a" is already on line 3 of parts/agent.yaml.',
    expect.stringMatching(/^project.yaml:7 IMPORT_NOT_FOUND/),
  ]);
});

it('fills defaults, and then lays the overlay over them field by field', () => {
  const files = projectOf({
    defaults: { model: 'mock/small', policy: 'main' },
    agents: {
      a: { instructions: 'Go.', constraints: { timeoutSeconds: 60, requireStructuredOutput: true } },
    },
    tools: { x: { type: 'mock' }, y: { type: 'mock' } },
    policies: {
      main: { execution: { maxTotalCostUsd: 5, maxWallClockSeconds: 9 }, approvals: { requiredFor: ['y'] } },
    },
    environments: {
      prod: {
        overrides: {
          agents: { a: { model: 'mock/large', constraints: { timeoutSeconds: 30 } } },
          policies: { main: { execution: { maxTotalCostUsd: 0 }, approvals: { requiredFor: ['x'] } } },
        },
      },
    },
  });
  expect(loadProject(files).graph.agents.a).toMatchObject({ model: 'mock/small', policy: 'main' });
  expect(loadProject(files, 'prod').graph).toMatchObject({
    agents: {
      a: {
        model: 'mock/large',
        constraints: { timeoutSeconds: 30, maxIterations: 8, requireStructuredOutput: true },
      },
    },
    policies: {
      main: {
        execution: { maxTotalCostUsd: 0, maxWallClockSeconds: 9 },
        approvals: { requiredFor: ['x', 'y'] },
      },
    },
  });
  expect(faultsIn(files, 'prd')).toMatchObject([
    { code: 'OVERLAY_NOT_FOUND', message: expect.stringContaining('"prod"') },
  ]);
});

const step = (...steps: object[]): ProjectSpecs => ({
  tools: { t: { type: 'mock' } },
  workflows: { w: { steps } },
});
const uses = 'tool.t.default';
const budgeted = {
  policies: { p: { execution: { maxTotalCostUsd: 1 } } },
  providers: { ai: { type: 'openai' } },
};

it.each<[string, ProjectSpecs]>([
  ['has no Tool "gone"', { policies: { p: { approvals: { requiredFor: ['tool.gone.x'] } } } }],
  ['has no Tool "gone"', { policies: { p: { hitl: { interruptOn: { gone: true } } } } }],
  [
    'has no operation "x"',
    {
      tools: { t: { type: 'mock', operations: {} } },
      policies: { p: { approvals: { requiredFor: ['tool.t.x'] } } },
    },
  ],
  ['has no Policy "gone"', { defaults: { policy: 'gone' } }],
  ['has no Agent "gone"', { environments: { other: { overrides: { agents: { gone: {} } } } } }],
  ['"gone" is not under', { agents: { a: { model: 'gone/m' } } }],
  ['A model loop needs one', { agents: { a: { instructions: 'Go.' } } }],
  ['does nothing', { agents: { a: { constraints: { maxIterations: 1 } } } }],
  ['does nothing', { agents: { a: { instructions: 'Go.', model: 'mock/m', models: ['mock/n'] } } }],
  ['does nothing', { tools: { t: { type: 'mock', retry: {} } } }],
  ['does nothing', { tools: { t: { type: 'mock', operations: { x: { method: 'GET' } } } } }],
  ['Unknown key "http"', { tools: { t: { type: 'mock', http: {} } } }],
  ['Write {} for a tool', { tools: { t: { type: 'mock', operations: null } } }],
  [
    'The one operation of a web tool',
    { tools: { t: { type: 'web', web: { hosts: [] }, operations: { post: {} } } } },
  ],
  ['Give a host alone', { tools: { t: { type: 'web', web: { hosts: ['https://example.com'] } } } }],
  ['has no dot', { tools: { 'a.b': { type: 'mock' } } }],
  ['must be a number', { policies: { p: { execution: { maxTotalCostUsd: '5s' } } } }],
  ['must be 0 or more', { policies: { p: { execution: { maxTotalCostUsd: -1 } } } }],
  ['must be true or false', { policies: { p: { approvals: { requireAllTools: 'yes' } } } }],
  ['never in its host', http({ baseUrl: 'https://env:HOST/api' })],
  ['never in its host', http({ baseUrl: 'env:URL' })],
  ['must be an http or https URL', http({ baseUrl: 'file:///etc' })],
  ['one line', http({ headers: { 'X-Note': 'a\r\nHost: b' } })],
  ['sets this header itself', http({ headers: { Host: 'b' } })],
  ['here twice', http({ headers: { Accept: 'a', accept: 'b' } })],
  ['".." part', http({}, { operations: { x: { path: '/a/%2e%2e/b' } } })],
  [
    'is the operation "get.a" too',
    http({}, { operations: { 'get.a': {}, b: { method: 'get', path: '/a' } } }),
  ],
  ['inside the project', { agents: { a: { input: { schema: '../outside.json' } } } }],
  ['inside the project', { agents: { a: { input: { schema: 'https://example.com/s.json' } } } }],
  ['either "uses" or "agent"', step({ id: 'a' })],
  ['names an earlier step too', step({ id: 'a', uses }, { id: 'a', uses })],
  [
    'no step that runs before it',
    step({ id: 'a', uses, with: { x: ['${steps.b.output}'] } }, { id: 'b', uses }),
  ],
  ['no step that runs before it', step({ id: 'a', uses, with: { x: '${steps.a.output}' } })],
  ['is neither', step({ id: 'a', uses, with: { x: 'at ${inptu.x}' } })],
  ['no known price', { ...budgeted, agents: { a: { policy: 'p', models: ['ai/unheard-of', 'ai/gpt-4o'] } } }],
  [
    'no known price',
    {
      ...budgeted,
      agents: { a: { model: 'ai/unheard-of' } },
      workflows: { w: { policy: 'p', steps: [{ id: 's', agent: 'a' }] } },
    },
  ],
])('refuses a project with: %s', (message, specs) => {
  expect(faultsIn(projectOf(specs))).toEqual([
    {
      code: expect.any(String),
      message: expect.stringContaining(message),
      file: 'project.yaml',
      line: expect.any(Number),
    },
  ]);
});

describe('the secret scan', () => {
  const names = [
    'Authorization',
    'X-Auth',
    'apikey',
    'X-API-Key',
    'xApiKey',
    'access_key',
    'authToken',
    'Client-Secret',
    'password',
    'bearer',
    'Cookie',
  ];

  it.each<ProjectSpecs>([
    ...names.map((name) => http({ headers: { [name]: 'hunter2' } })),
    http({ baseUrl: 'https://example.com/?a=1&api_key=hunter2' }),
    http({ baseUrl: 'https://me:hunter2@example.com' }),
    { tools: { t: { type: 'mcp', mcp: { url: 'https://example.com/?token=hunter2' } } } },
    { providers: { ai: { type: 'openai', baseUrl: 'https://example.com/?token=hunter2' } } },
    { providers: { ai: { type: 'openai', apiKeyFrom: 'hunter2' } } },
  ])('refuses %j, and does not repeat the value', (specs) => {
    const faults = faultsIn(projectOf(specs));
    expect(faults).toMatchObject([{ code: 'LITERAL_SECRET' }]);
    expect(JSON.stringify(faults)).not.toContain('hunter2');
  });

  it('lets through references, numbers, other words and what is marked as literal', () => {
    const headers = {
      Authorization: 'Bearer env:A',
      'X-Token-Limit': 4096,
      'X-Author': 'me',
      'X-Tokenizer': 'bpe',
      'X-Auth-Type': { literal: 'basic' },
    };
    expect(
      faultsIn(projectOf(http({ baseUrl: 'https://example.com/botenv:B?token=env:C', headers }))),
    ).toEqual([]);
  });
});

it('finds imports and schemas in any letter case, and warns of what has no effect', () => {
  const { graph, schemas, warnings } = loadProject({
    'Project.YAML': yamlOf([resource('Project', 'p', { imports: ['.\\Agents\\'] })]),
    'agents/A.yml': yamlOf([resource('Agent', 'a', { input: { schema: 'IN.json' } })]),
    'in.json': 'true',
    'forgotten.yaml': yamlOf([resource('Policy', 'p', {})]),
    'compose.yaml': 'services: {}',
  });
  expect([Object.keys(graph.agents), schemas]).toEqual([['a'], { 'IN.json': 'true' }]);
  expect(warnings).toEqual([expect.stringContaining('forgotten.yaml has no effect')]);
});

it('refuses a schema path that leads to no file, wherever it stands', () => {
  const schema = 'schemas/ordr.json';
  const specs = {
    agents: { a: { input: { schema }, output: { schema } } },
    tools: { t: { type: 'mock', operations: { go: { schema } } } },
    workflows: { w: { input: { schema }, steps: [{ id: 's', agent: 'a' }] } },
  };
  const faults = faultsIn(projectOf(specs, { 'schemas/order.json': 'true' }));
  expect(faults).toEqual(
    Array(4).fill({
      code: 'SCHEMA_NOT_FOUND',
      message: expect.stringMatching(/no file "schemas\/ordr.json".* Did you mean "schemas\/order.json"\?$/),
      file: 'project.yaml',
      line: expect.any(Number),
    }),
  );
});

it.each(['', '\n', '# kind: Tool\n', '---\n---\n', '\uFEFF'])(
  'warns of an imported file that holds %j',
  (text) => {
    const { warnings } = loadProject({
      'project.yaml': yamlOf([resource('Project', 'p', { imports: ['shop.yaml', 'tools'] })]),
      'shop.yaml': text,
      'tools/crm.yaml': text,
      'tools/docs.yaml': `${yamlOf([resource('Tool', 'docs', { type: 'mock' })])}---\n`,
    });
    expect(warnings).toEqual([
      'shop.yaml is imported, but it holds no resource.',
      'tools/crm.yaml is imported, but it holds no resource.',
    ]);
  },
);
