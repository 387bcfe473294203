// Small agents made of clocks, random values, sets, steps, parallel calls and approvals, in both languages.
// Each block keeps a trace of all that it has seen, sends it with every call, and hands it to the block around it.
import fc from 'fast-check';

type Call = { type: 'call'; to: 'read' | 'note' | 'refund' | 'model' | 'url'; ms: number };
type Statement =
  | { type: 'value'; index: number }
  | Call
  | { type: 'timeout'; call: Call; ms: number; index: number }
  | { type: 'step'; body: Statement[] }
  | { type: 'parallel'; branches: Statement[][]; index: number };

const index = fc.nat(1000);
const value = fc.record({ type: fc.constant('value' as const), index });
const callTo = (...to: Call['to'][]) =>
  fc.record({
    type: fc.constant('call' as const),
    to: fc.constantFrom(...to),
    ms: fc.constantFrom(0, 0, 5, 20, 40),
  });
const call = callTo('read', 'note', 'refund', 'model', 'url');
const timeout = fc.record({
  type: fc.constant('timeout' as const),
  call: callTo('read', 'model'),
  ms: fc.constantFrom(5, 15, 30, 60),
  index,
});

function block(depth: number): fc.Arbitrary<Statement[]> {
  const nested =
    depth === 0
      ? []
      : [
          fc.record({ type: fc.constant('step' as const), body: block(depth - 1) }),
          fc.record({
            type: fc.constant('parallel' as const),
            branches: fc.array(block(depth - 1), { minLength: 2, maxLength: 3 }),
            index,
          }),
        ];
  const piece = fc.tuple(
    value,
    value,
    fc.oneof<fc.Arbitrary<Statement>[]>(call, timeout, ...nested, ...nested),
  );
  return fc.array(piece, { minLength: depth === 2 ? 2 : 1, maxLength: 2 }).map((pieces) => pieces.flat());
}

export function countCalls(body: Statement[]): number {
  const inside = (each: Statement) =>
    each.type === 'step'
      ? countCalls(each.body)
      : each.type === 'parallel'
        ? countCalls(each.branches.flat())
        : 1;
  return body.reduce((sum, each) => sum + (each.type === 'value' ? 0 : inside(each)), 0);
}

export const programs = block(2)
  .map((body): Statement[] => [...body, { type: 'call', to: 'note', ms: 0 }])
  .filter((body) => countCalls(body) <= 8);

interface Language {
  entry: string;
  prelude: string;
  values: string[];
  /** A function of this name, which begins its trace with that name and gives it back. */
  block(name: string, lines: string[]): string;
  see(expression: string): string;
  call(args: string): string;
  timeouts: ((args: string, ms: number) => string)[];
  step(name: string): string;
  parallels: ((names: string) => string)[];
  main(name: string): string;
}

export const PYTHON: Language = {
  entry: 'agent.py',
  prelude: `import asyncio, concurrent.futures as futures, datetime, json, os, random, secrets, time, urllib.request, uuid, pawl
START = time.monotonic()
def post(url, body):
    return json.load(urllib.request.urlopen(url, json.dumps(body).encode()))
def call(to, id, ms, trace):
    args = {"run": pawl.params["run"], "id": id, "ms": ms, "saw": json.dumps(trace)}
    if to == "url": return post(pawl.tool_url("shop") + "/note", args)
    if to == "model": return post(os.environ["OPENAI_BASE_URL"] + "/embeddings", {"model": pawl.model, **args})
    return pawl.call(f"tool.shop.{to}", args)
def in_thread(args, seconds):
    with futures.ThreadPoolExecutor() as pool:
        answer = pool.submit(call, *args)
        try: return ["in time", answer.result(seconds)]
        except futures.TimeoutError: return ["late", answer.result()]
async def in_task(args, seconds):
    answer = asyncio.create_task(asyncio.to_thread(call, *args))
    done, _ = await asyncio.wait([answer], timeout=seconds)
    return [len(done), await answer]
def threads(*blocks):
    with futures.ThreadPoolExecutor() as pool:
        return [each.result() for each in futures.as_completed([pool.submit(block) for block in blocks])]
async def tasks(*blocks):
    return [await each for each in asyncio.as_completed([asyncio.to_thread(block) for block in blocks])]
PARAMS = [{"name": "run", "type": "string"}]`,
  values: [
    'time.time()',
    'str(time.time_ns())',
    'datetime.datetime.now().isoformat()',
    'datetime.datetime.now(datetime.timezone.utc).isoformat()',
    'time.monotonic() - START',
    'time.perf_counter()',
    'random.random()',
    'random.sample(range(100), 5)',
    'random.Random().random()',
    'str(uuid.uuid4())',
    'str(uuid.uuid1())',
    'secrets.token_hex(8)',
    'os.urandom(8).hex()',
    'list({"billing", "refund", "urgent", "vip", "email", "europe"})',
    'str(hash((b"a", "b", 1.5)))',
    '[time.sleep(0.01), time.time()]',
  ],
  block: (name, lines) =>
    `def ${name}():\n${[`trace = ["${name}"]`, ...lines, 'return trace'].map((line) => `    ${line}\n`).join('')}`,
  see: (expression) => `trace.append(${expression})`,
  call: (args) => `call(${args})`,
  timeouts: [
    (args, ms) => `in_thread((${args}), ${ms / 1000})`,
    (args, ms) => `asyncio.run(in_task((${args}), ${ms / 1000}))`,
  ],
  step: (name) => `pawl.step("${name}", ${name})`,
  parallels: [(names) => `threads(${names})`, (names) => `asyncio.run(tasks(${names}))`],
  main: (name) => `pawl.output(${name}())`,
};

export const TYPESCRIPT: Language = {
  entry: 'agent.ts',
  prelude: `import { randomBytes, randomInt, randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import * as pawl from 'pawl/agent';
const START = performance.now();
const post = async (url, body) => (await fetch(url, { method: 'POST', body: JSON.stringify(body) })).json();
function call(to, id, ms, trace) {
  const args = { run: pawl.params.run, id, ms, saw: JSON.stringify(trace) };
  if (to === 'url') return post(pawl.toolUrl('shop') + '/note', args);
  if (to === 'model') return post(process.env.OPENAI_BASE_URL + '/embeddings', { model: pawl.model, ...args });
  return pawl.call('tool.shop.' + to, args);
}
const race = async (answer, timer) => [await Promise.race([answer.then(() => 'in time'), timer]), await answer];
async function together(...blocks) {
  const traces = [];
  await Promise.all(blocks.map(async (block) => traces.push(await block())));
  return traces;
}
export const PARAMS = [{ name: 'run', type: 'string' }];`,
  values: [
    'Date.now()',
    'new Date().toISOString()',
    'Date()',
    'performance.now() - START',
    'String(process.hrtime.bigint())',
    'process.hrtime()',
    'Math.random()',
    'Array.from({ length: 1500 }, Math.random).at(-1)',
    'randomUUID()',
    'crypto.randomUUID()',
    "randomBytes(8).toString('hex')",
    'randomInt(1e9)',
    '[...crypto.getRandomValues(new Uint32Array(2))]',
    '[await sleep(10, null), Date.now()]',
  ],
  block: (name, lines) =>
    `async function ${name}() {\n  const trace = ['${name}'];\n  ${lines.join('\n  ')}\n  return trace;\n}`,
  see: (expression) => `trace.push(${expression});`,
  call: (args) => `await call(${args})`,
  timeouts: [
    (args, ms) => `await race(call(${args}), sleep(${ms}, 'late'))`,
    (args, ms) => `await race(call(${args}), new Promise((resolve) => setTimeout(resolve, ${ms}, 'late')))`,
  ],
  step: (name) => `await pawl.step('${name}', ${name})`,
  parallels: [(names) => `await together(${names})`],
  main: (name) => `pawl.output(await ${name}());`,
};

export function filesOf(program: Statement[], language: Language) {
  const blocks: string[] = [];
  let [named, called] = [0, 0];
  const pick = <T>(choices: T[], at: number) => choices[at % choices.length]!;
  const argsOf = ({ to, ms }: Call) => `"${to}", ${called++}, ${ms}, trace`;
  const expressionOf = (each: Statement): string => {
    if (each.type === 'value') return pick(language.values, each.index);
    if (each.type === 'call') return language.call(argsOf(each));
    if (each.type === 'timeout') return pick(language.timeouts, each.index)(argsOf(each.call), each.ms);
    if (each.type === 'step') return language.step(define(each.body));
    return pick(language.parallels, each.index)(each.branches.map(define).join(', '));
  };
  const define = (body: Statement[]) => {
    const name = `block${named++}`;
    blocks.push(language.block(name, body.map(expressionOf).map(language.see)));
    return name;
  };
  const main = language.main(define(program));
  return { [language.entry]: [language.prelude, ...blocks, main, ''].join('\n') };
}
