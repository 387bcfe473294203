import { faultsOf, headOf, projectOf, type ProjectSpecs } from '../../../test/support/project.js';
import { compareSnapshots } from '../plan/compare.js';
import { buildProject, hydrateProject, loadProject } from './compile.js';

const filesOf = (...documents: string[]) => ({
  'project.yaml': [headOf('Project', 'p'), ...documents].join('---\n'),
});
const agent = (body: string) => headOf('Agent', 'bot') + body;
const graphOf = (...documents: string[]) => loadProject(filesOf(...documents)).graph;
const digestOf = (...documents: string[]) =>
  buildProject(loadProject(filesOf(...documents)), 'default').snapshot.digest;
const faults = (...documents: string[]) => faultsOf(() => graphOf(...documents));

describe('a project file', () => {
  const plain = agent('spec: { constraints: { timeoutSeconds: 30, requireStructuredOutput: true } }\n');

  it.each([
    'x-limits: &c { timeoutSeconds: 30, requireStructuredOutput: true }\nspec: { constraints: *c }',
    'spec: { x-c: &c { timeoutSeconds: 30 }, constraints: { <<: *c, x-why: slow, requireStructuredOutput: true } }',
    'x-a: &a 30\nx-b: &b { timeoutSeconds: *a, requireStructuredOutput: true }\nx-c: &a 5\nspec: { constraints: *b }',
    'spec:\n  description:\n  env:\n  constraints: { timeoutSeconds: 30, requireStructuredOutput: true }',
    `spec: { constraints: { timeoutSeconds: "30", requireStructuredOutput: 'true' } }`,
  ])('gives the same snapshot when it is written as %j', (body) => {
    expect(digestOf(agent(`${body}\n`))).toBe(digestOf(plain));
  });

  it('keeps x- keys, quoted numbers and empty descriptions where they are data', () => {
    const { tools, workflows } = graphOf(
      `${headOf('Tool', 't')}x-http: &h { baseUrl: "https://a.example", headers: { x-version: 1.10 } }
spec: { type: http, http: *h, retry: { maxAttempts: "3" } }\n`,
      `${headOf('Workflow', 'w')}spec:
  description:
  steps: [{ id: a, uses: tool.t.default, x-note: 1, with: { x-a: "3", description: } }]\n`,
    );
    expect(tools.t).toMatchObject({ http: { headers: { 'x-version': '1.10' } }, retry: { maxAttempts: 3 } });
    expect(workflows.w!.steps[0]!.with).toEqual({ 'x-a': '3', description: null });
  });

  it.each([
    ['timeoutSeconds: "1,5"', 'must be a number'],
    ['timeoutSeconds: "30s"', 'must be a number'],
    ['timeoutSeconds: ""', 'must be a number'],
    ['timeoutSeconds: "-1"', 'must be 0 or more'],
    ['timeoutSeconds: ', 'Give it a value'],
    ['x-a: 1, timeout: 3', 'Unknown key "timeout"'],
  ])('refuses %j', (pair, advice) => {
    expect(faults(agent(`spec: { constraints: { ${pair} } }\n`))).toMatchObject([
      { line: 8, message: expect.stringContaining(advice) },
    ]);
  });
});

describe("an Agent's env", () => {
  it('holds each value as it was written, also through an anchor', () => {
    const body = `x-env: &e { API_VERSION: 1.10, DEBUG: True }
spec: { env: { <<: *e, ZIP: 01234, ID: 12345678901234567890, NODE_ENV: production, MAX_TOKENS: 5, NONE: "",
  TAGS: { literal: "env:prod" }, GITHUB_TOKEN: { literal: unused } } }\n`;
    expect(graphOf(agent(body)).agents.bot!.env).toEqual({
      ...{ API_VERSION: '1.10', DEBUG: 'True', ZIP: '01234', ID: '12345678901234567890', NONE: '' },
      ...{ NODE_ENV: 'production', MAX_TOKENS: '5', TAGS: 'env:prod', GITHUB_TOKEN: 'unused' },
    });
  });

  it.each(
    'PYTHONPATH PYTHONHASHSEED NODE_OPTIONS NODE_CHANNEL_FD LD_PRELOAD GCONV_PATH PATH HOME PAWL_URL OPENAI_BASE_URL https_proxy SSL_CERT_FILE'.split(
      ' ',
    ),
  )('refuses %s by name', (name) => {
    expect(faults(agent(`spec: { env: { ${name}: a } }\n`))).toMatchObject([
      { code: 'INVALID_FIELD', message: expect.stringContaining(`${name} cannot be set`) },
    ]);
  });

  it.each([
    ['{ A: "env:TOKEN" }', 'SECRET_IN_ENV'],
    ['{ A: "Bearer env:TOKEN" }', 'SECRET_IN_ENV'],
    ['{ STRIPE_API_KEY: hush-hush }', 'LITERAL_SECRET'],
    ['{ DB: "postgres://me:hush-hush@db/x" }', 'LITERAL_SECRET'],
    ['{ A: }', 'INVALID_FIELD'],
    ['{ A: "\\0" }', 'INVALID_FIELD'],
    ['{ "A=B": c }', 'INVALID_FIELD'],
    ['{ A: b }, instructions: Hi, model: m/m', 'INVALID_FIELD'],
    [`{ A: ${'a'.repeat(33_000)} }`, 'LIMIT_EXCEEDED'],
  ])('refuses case %#', (env, code) => {
    const found = faults(agent(`spec: { env: ${env} }\n`));
    expect(found.map((fault) => fault.code)).toContain(code);
    expect(JSON.stringify(found)).not.toContain('hush');
  });

  it('is laid over name by name, and each change is in the plan', () => {
    const specs: ProjectSpecs = {
      agents: { bot: { env: { REGION: 'eu', LEVEL: 'debug' } } },
      environments: { prod: { overrides: { agents: { bot: { env: { LEVEL: 'warn', LIVE: 1 } } } } } },
    };
    const prod = hydrateProject(projectOf(specs), 'prod');
    expect(prod.graph.agents.bot!.env).toEqual({ REGION: 'eu', LEVEL: 'warn', LIVE: '1' });
    expect(compareSnapshots(hydrateProject(projectOf(specs)), prod)).toMatchObject([
      { severity: 'MEDIUM', path: 'env.LEVEL', before: 'debug', after: 'warn' },
      { severity: 'MEDIUM', path: 'env.LIVE', after: '1' },
    ]);
  });
});
