import { randomBytes } from 'node:crypto';
import type { Files } from '../../test/support/folders.js';
import { applyProject, headOf, projectOf, sendProject } from '../../test/support/project.js';
import { saturate } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { echo, heavyWheel, index } from './outside.js';

const MIB = 2 ** 20;

/** Gives the code that it was refused with, if any. */
type Work = () => Promise<string | undefined>;

export interface Case {
  title: string;
  sizes: [tenth: number | null, limit: number | null, past: number | null];
  variables?: Record<string, string>;
  /** Is not timed. */
  prepare: (pawl: Pawl, size: number) => Promise<Work>;
}

interface Payload {
  userErrors: { code: string }[];
  run?: { error: { code: string } | null };
}

const codeOf = ({ userErrors, run }: Payload): string | undefined => userErrors[0]?.code ?? run?.error?.code;
const around = (limit: number, past = limit + 1): Case['sizes'] => [Math.round(limit / 10), limit, past];
const times = <T>(count: number, item: (n: number) => T): T[] =>
  Array.from({ length: count }, (_, n) => item(n));

const deploying =
  (filesOf: (size: number, pawl: Pawl) => Files | Promise<Files>): Case['prepare'] =>
  async (pawl, size) => {
    const [agent, files] = [await pawl.createAgent(), await filesOf(size, pawl)];
    return async () => codeOf(await agent.deploy({ 'agent.py': '', ...files }));
  };

const planning =
  (filesOf: (size: number) => Files): Case['prepare'] =>
  async (pawl, size) => {
    const files = filesOf(size);
    return async () => codeOf(await sendProject(pawl, 'snapshotPlan', files));
  };

/** The code finds its size in `n`. */
const running =
  (code: string, paramsOf = (n: number): object => ({ n }), agent: object = {}): Case['prepare'] =>
  async (pawl, size) => {
    const deployed = await pawl.deployed({
      'agent.py': `import os, time, pawl\nn = pawl.params.get("n")\n${code}`,
    });
    const tool = { type: 'http', http: { baseUrl: echo.url }, safety: { trusted: true } };
    await applyProject(
      pawl,
      projectOf({ tools: { echo: tool }, agents: { [deployed.name]: { tools: ['echo'], ...agent } } }),
    );
    const params = paramsOf(size);
    return async () => codeOf(await deployed.dispatch({ params, wait: true }, 'error { code }'));
  };

const querying =
  (queryOf: (size: number) => string): Case['prepare'] =>
  async (pawl, size) =>
  async () =>
    (await pawl.request(queryOf(size))).errors?.[0].extensions.code;

async function requiring(pawl: Pawl, names: string[]): Promise<Files> {
  for (let at = 0; at < names.length; at += 50)
    await pawl.admin.must('packageAllow', { runtime: 'PYTHON', specs: names.slice(at, at + 50) });
  return { 'requirements.txt': names.join('\n') };
}

const withParams = (fields: object[]): Files => ({ 'agent.py': `PARAMS = ${JSON.stringify(fields)}` });

/** As many small resources as fit, in 999 files, and each agent with a schema of its own. */
function denseProject(bytes: number): Files {
  const root = `${headOf('Project', 'p')}spec: { imports: [r] }\n`;
  const pair = (n: string): string =>
    `---\n${headOf('Agent', n)}spec: {tools: [${n}], input: {schema: {required: [${n}]}}}\n` +
    `---\n${headOf('Tool', n)}spec: {type: http, http: {baseUrl: "https://example.com"}, operations: {get.a: {}}}\n`;
  const perFile = Math.floor((bytes - root.length) / 999 / pair('r000x00').length);
  const file = (f: number): string => times(perFile, (n) => pair(`r${f}x${n}`)).join('');
  const files = Object.fromEntries(times(999, (f) => [`r/${f}.yaml`, file(f)]));
  const room = bytes - root.length - Object.values(files).join('').length;
  return { ...files, 'project.yaml': root + '#'.repeat(Math.max(0, room)) };
}

/** Each level has ten times the one before. */
const aliases = (levels: number): string =>
  `${headOf('Project', 'p')}---\n${headOf('Workflow', 'w')}spec:\n  steps:\n  - id: a\n    uses: tool.t.a\n    with:\n      l0: &l0 x\n` +
  times(levels, (n) => `      l${n + 1}: &l${n + 1} [${times(10, () => `*l${n}`).join()}]\n`).join('') +
  `---\n${headOf('Tool', 't')}spec: { type: mock }`;

const TWICE = { items: { $ref: '#/properties/a' } };
const SLOW_PATTERN = { name: 'a', type: 'string', validation: { regex: 'a[ab]{900}a[ab]{900}[cd]$|^b$' } };

export const CASES: Record<string, Case> = {
  files: {
    title: 'A version of 2,000 Python files',
    sizes: around(2000),
    prepare: deploying((size) =>
      Object.fromEntries(times(size - 1, (n) => [`m${n}.py`, `x = ${Math.random()}\n`.repeat(40)])),
    ),
  },
  bytes: {
    title: 'A version of 16 MiB',
    sizes: around(16 * MIB),
    prepare: deploying((size) => ({ data: randomBytes(size) })),
  },
  requirements: {
    title: '200 requirements',
    sizes: around(200),
    prepare: deploying((size, pawl) => {
      const names = times(size, (n) => `lib${size}x${n}`);
      for (const name of names) index.wheel(name, '1');
      return requiring(pawl, names);
    }),
  },
  layer: {
    title: 'A layer of 2 GiB',
    sizes: around(2040, 2049),
    prepare: deploying((size, pawl) => requiring(pawl, [heavyWheel(size)])),
  },
  fields: {
    title: '`PARAMS` with 200 fields',
    sizes: around(200),
    prepare: deploying((size) => withParams(times(size, (n) => ({ name: `f${n}`, type: 'string' })))),
  },
  nesting: {
    title: '`PARAMS` nested 32 deep',
    sizes: around(29),
    prepare: deploying((size) => {
      const condition = times(size, () => 0).reduce<object>((not) => ({ not }), { field: 'a', equals: 'x' });
      return withParams([
        { name: 'a', type: 'string' },
        { name: 'b', type: 'string', show_if: condition },
      ]);
    }),
  },
  project: {
    title: 'Planning 1,000 files and 8 MiB of small resources',
    sizes: around(8 * MIB),
    prepare: planning(denseProject),
  },
  aliases: {
    title: 'YAML aliases that add 8 MiB',
    sizes: [4, 5, 9],
    prepare: planning((size) => ({ 'project.yaml': aliases(size) })),
  },
  schema: {
    title: 'A schema whose check doubles with each level of the value',
    sizes: [null, null, 60],
    prepare: running('', (size) => ({ a: times(size, () => 0).reduce<unknown>((inner) => [inner], []) }), {
      input: { schema: { properties: { a: { allOf: [TWICE, TWICE] } } } },
    }),
  },
  pattern: {
    title: 'A long `PARAMS` pattern on 1 MB of text',
    sizes: [null, null, 1_000_000],
    async prepare(pawl, size) {
      const agent = await pawl.deployed(withParams([SLOW_PATTERN]));
      const a = [...randomBytes(size - 1)].map((byte) => 'ab'[byte % 2]).join('') + (size > 1 ? 'cc' : 'b');
      return async () => codeOf(await agent.dispatch({ params: { a } }, 'id'));
    },
  },
  params: {
    title: '1 MiB of params, as small objects',
    sizes: around(Math.floor((MIB - 7) / 3)),
    prepare: running('', (size) => ({ a: times(size, () => ({})) })),
  },
  output: {
    title: '4 MiB of output, as small objects',
    sizes: around(Math.floor((4 * MIB - 1) / 3)),
    prepare: running('pawl.output([{}] * n)'),
  },
  log: {
    title: 'A log of 16 MiB',
    sizes: [16, 160, null],
    prepare: running('for _ in range(n * 1000): print("x" * 103)'),
  },
  calls: {
    title: '10,000 calls',
    sizes: around(10_000),
    prepare: running('for i in range(n): pawl.call("tool.echo.post.a", {"i": i})'),
  },
  call: {
    title: 'A call of 16 MiB each way',
    sizes: around(16 * MIB - 100, 16 * MIB),
    prepare: running('pawl.call("tool.echo.post.a", {"a": "x" * n})'),
  },
  dense: {
    title: 'A call of a million objects each way',
    sizes: around(999_990, 5_000_000),
    prepare: running('pawl.call("tool.echo.post.a", {"a": [{}] * n})'),
  },
  memory: {
    title: '1 GiB of memory, in two processes',
    sizes: around(1000, 1030),
    prepare: running(
      'child = os.fork()\nheld = b"x" * (n << 19)\ntime.sleep(1)\nos.wait() if child else os._exit(0)',
    ),
  },
  processes: {
    title: '128 processes',
    sizes: around(125, 128),
    prepare: running('for _ in range(n): os.fork() or time.sleep(60)\nos._exit(0)'),
  },
  scratch: {
    title: '512 MiB of scratch',
    sizes: around(512),
    prepare: running('with open("/tmp/f", "wb") as f:\n    for _ in range(n): f.write(bytes(2**20))'),
  },
  time: { title: 'A run of 5 minutes', sizes: [null, null, 301], prepare: running('time.sleep(n)') },
  backlog: {
    title: "The last of one agent's 20,000 waiting runs",
    sizes: around(20_000),
    async prepare(pawl, size) {
      const agent = await pawl.deployed({ 'agent.py': 'import time\ntime.sleep(300)' });
      await pawl.admin.must('concurrencyLimitSet', { agent: agent.name, maxRuns: 1 });
      const dispatch = async (): Promise<string | undefined> =>
        codeOf(await agent.dispatch({}, 'error { code }'));
      await saturate(dispatch, (started) => started < size);
      return dispatch;
    },
  },
  rate: {
    title: "The last of one key's 6,000 requests in a minute",
    sizes: around(6000),
    variables: { PAWL_RATE_LIMIT: '6000' },
    async prepare(pawl, size) {
      const client = await pawl.admin.withScopes(['READ']);
      const ask = async (): Promise<string | undefined> =>
        (await client.request('{ __typename }')).errors?.[0]?.extensions.code;
      await saturate(ask, (started) => started < size - 1);
      return ask;
    },
  },
  build: {
    title: 'A build that needs over 2 GiB, for one list in its source',
    sizes: [null, null, 8_000_000],
    prepare: deploying((size) => ({ 'data.py': `data = [${'0,'.repeat(size)}]` })),
  },
  depth: {
    title: 'A query 12 deep',
    sizes: [null, 4, 5],
    prepare: querying(
      (size) =>
        `{ agent(name: "a") { ${'activeVersion { agent { '.repeat(size + 1)} name ${'} } '.repeat(size + 1)} } }`,
    ),
  },
  cost: {
    title: 'A query that costs 100,000',
    sizes: [24, 240, 260],
    prepare: querying(
      (size) => `{ ${times(size, (n) => `a${n}: agents(first: 200) { nodes { name } }`).join(' ')} }`,
    ),
  },
};
