import { deepStrictEqual } from 'node:assert';
import { randomFillSync, randomUUID } from 'node:crypto';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { succeeded } from '../../../test/support/client.js';
import { folderOf, type Files } from '../../../test/support/folders.js';
import { applyProject, sendProject } from '../../../test/support/project.js';
import { modules, project } from '../../inputs.js';
import type { Scene } from './scene.js';
import { digestOf, type Actions, type Folder } from './way.js';

/** What one sample is given, and either what it has to answer or a check of what it has left behind. */
type Sample<Action extends keyof Actions> = { given: Parameters<Actions[Action]> } & (
  { expected: Awaited<ReturnType<Actions[Action]>> } | { check(): Promise<void> }
);

export interface Feature<Action extends keyof Actions = keyof Actions> {
  action: Action;
  /** `#` stands for the size. */
  title: string;
  sizes: [small: number, large: number];
  /** Not timed. It gives a function where each sample needs something of its own. */
  prepare(scene: Scene, size: number): Promise<Sample<Action> | (() => Promise<Sample<Action>>)>;
}

const feature = <Action extends keyof Actions>(
  action: Action,
  title: string,
  sizes: Feature['sizes'],
  prepare: Feature<Action>['prepare'],
): Feature => ({ action, title, sizes, prepare });

const times = <T>(count: number, make: (n: number) => T): T[] =>
  Array.from({ length: count }, (_, n) => make(n));
/** About 100 bytes each, with text that has to be escaped and text that is not ASCII. */
const records = (count: number) =>
  times(count, (n) => ({
    id: randomUUID(),
    n,
    note: `Zoë said "${n}"\n`,
    tags: ['a', { paid: n % 2 === 0 }],
  }));
const folder = (files: Files): Folder => ({ files, path: folderOf(files) });
const BYTES: Feature['sizes'] = [1000, 100e6];

const EMITS = 'for n in range(pawl.params["count"]): pawl.emit({"n": n, "word": "wörd"})';
const emitted = (count: number) => times(count, (n) => ({ n, word: 'wörd' }));

const TRANSFERS = `from urllib.request import Request, urlopen
base = pawl.params["base"] or pawl.tool_url("desk")
data = os.urandom(pawl.params["up"])
sent = Request(f"{base}/bytes", data, {"content-type": "application/octet-stream"}, method="PUT")
assert not data or hashlib.sha256(data).hexdigest() in urlopen(sent).read().decode()
pawl.output(hashlib.file_digest(urlopen(f"{base}/bytes/{pawl.params['down']}"), "sha256").hexdigest())`;

const transferring = (title: string, paramsOf: (size: number) => { up: number; down: number }) =>
  feature('transfer', title, BYTES, async (scene, size) => ({
    given: [await scene.agent(TRANSFERS), paramsOf(size)],
    expected: await digestOf([scene.bytes.subarray(0, paramsOf(size).down)]),
  }));

const readingJournal = (action: 'journal' | 'timeline', title: string) =>
  feature(action, title, [1, 2000], async (scene, size) => {
    const agent = await scene.agent(
      `for n in range(${size}): pawl.call("tool.desk.echo", {"text": os.urandom(1000).hex()})`,
    );
    return { given: [await scene.ran(agent)], expected: times(2 * size, (n) => n + 1) };
  });

/** Files whose entrypoint gives a word that no other version knows, and a check that they are serving. */
function release(scene: Scene, agent: string, count: number) {
  const word = randomUUID();
  const files = { ...modules(count, 'py'), 'agent.py': `import pawl\npawl.output("${word}")` };
  const check = async (environment?: string): Promise<void> => {
    const input = { agent, environment, wait: true };
    deepStrictEqual((await scene.pawl.admin.must('runDispatch', input, 'run { output }')).run.output, word);
  };
  return { files, check };
}

export const FEATURES: Record<string, Feature[]> = {
  runs: [
    feature('run', 'A run with # records as params', [1, 8000], async (scene, size) => {
      const items = records(size);
      const agent = await scene.agent('pawl.output({"last": pawl.params["items"][-1]})');
      return { given: [agent, { items }], expected: { last: items.at(-1) } };
    }),
    feature('run', 'A run with # records as output', [1, 30_000], async (scene, size) => {
      const [item] = records(1);
      const agent = await scene.agent(`pawl.output({"items": [pawl.params] * ${size}})`);
      return { given: [agent, item!], expected: { items: times(size, () => item) } };
    }),
    feature('run', "A session's turn, after # messages", [1, 10_000], async (scene, size) => {
      const agent = await scene.agent(
        `messages = pawl.session.get("messages") or [pawl.params] * ${size}
pawl.session.set("messages", messages + [pawl.params])
pawl.output({"earlier": len(messages)})`,
      );
      let earlier = size;
      return async () => ({ given: [agent, records(1)[0]!, 'chat'], expected: { earlier: earlier++ } });
    }),
    feature('log', 'Reading a log of # lines', [1, 160_000], async (scene, size) => ({
      given: [await scene.ran(await scene.agent(`for n in range(${size}): print(f"{n:098}é")`))],
      expected: times(size, (n) => `${String(n).padStart(98, '0')}é\n`).join(''),
    })),
  ],
  streams: [
    feature('stream', 'Following a run that emits # values', [1, 10_000], async (scene, count) => ({
      given: [await scene.agent(EMITS), { count }],
      expected: emitted(count),
    })),
    feature('values', 'Reading # values after the run', [1, 10_000], async (scene, count) => ({
      given: [await scene.ran(await scene.agent(EMITS), { count })],
      expected: emitted(count),
    })),
  ],
  files: [
    feature('runOnFile', 'A run on a new file of # bytes', BYTES, async (scene, size) => {
      const agent = await scene.agent(
        `PARAMS = [{"name": "data", "type": "file"}]
pawl.output(hashlib.file_digest(open(pawl.params["data"], "rb"), "sha256").hexdigest())`,
      );
      const path = join(folderOf(), 'data');
      return async () => {
        const content = randomFillSync(scene.bytes, 0, 16).subarray(0, size);
        await writeFile(path, content);
        return { given: [agent, path], expected: await digestOf([content]) };
      };
    }),
    feature('download', 'Downloading an attachment of # bytes', BYTES, async (scene, size) => {
      const agent = await scene.agent(
        `data = os.urandom(${size})
with open("/tmp/data", "wb") as file: file.write(data)
pawl.attach("/tmp/data")
pawl.output(hashlib.sha256(data).hexdigest())`,
      );
      const id = await scene.ran(agent);
      return { given: [id], expected: (await scene.pawl.run(id, 'output')).output };
    }),
  ],
  state: [
    feature('keys', 'Listing # keys of state', [1, 20_000], async (scene, size) => {
      const [agent, keys] = [await scene.agent(''), times(size, () => randomUUID())];
      await scene.fillState(agent, keys);
      return { given: [agent], expected: keys.sort() };
    }),
    feature('clear', 'Clearing # keys of state', [1, 20_000], async (scene, size) => {
      const [agent, keys] = [await scene.agent(''), times(size, () => randomUUID())];
      return () => scene.fillState(agent, keys).then(() => ({ given: [agent], expected: size }));
    }),
  ],
  waits: [
    feature('signal', 'From a signal of # records to the result', [1, 8000], async (scene, size) => {
      const agent = await scene.agent(
        'pawl.call("tool.desk.echo", {"url": pawl.callback_url("go")})\npawl.output(pawl.wait("go")[-1])',
      );
      const items = records(size);
      return async () => ({ given: [await scene.waiting(agent), items], expected: items.at(-1) });
    }),
    feature('answer', 'From an answer of # words to the result', [1, 100_000], async (scene, size) => {
      const agent = await scene.agent(
        'pawl.output(len(pawl.ask("Why?", [{"name": "why", "type": "string"}])["why"].split()))',
      );
      return async () => ({
        given: [await scene.waiting(agent), { why: 'wörd '.repeat(size) }],
        expected: size,
      });
    }),
    feature('approve', 'From approving a call of # records to the result', [1, 8000], async (scene, size) => {
      const agent = await scene.agent('pawl.output(pawl.call("tool.desk.refund", pawl.params)["items"][-1])');
      const items = records(size);
      return async () => ({ given: [await scene.waiting(agent, { items })], expected: items.at(-1) });
    }),
  ],
  journals: [
    readingJournal('journal', 'Reading a journal of # calls'),
    readingJournal('timeline', 'Reading a timeline of # calls'),
  ],
  impact: [
    feature('impact', 'Planning after calls with # kB of arguments', [10, 10_000], async (scene, size) => {
      const call = 'pawl.call("tool.desk.echo", {"text": os.urandom(5000).hex()})';
      await scene.ran(await scene.agent(`for n in range(${size / 10}): ${call}`));
      return { given: [folder(scene.project)], expected: scene.calls };
    }),
  ],
  releases: [
    feature('deploy', 'Deploying # new files', [1, 2000], async (scene, size) => async () => {
      const { name } = await scene.pawl.createAgent();
      const { files, check } = release(scene, name, size);
      return { given: [name, folder(files)], check };
    }),
    feature('promote', 'Promoting # files to another environment', [1, 2000], async (scene, size) => {
      const agent = await scene.pawl.createAgent();
      const { files, check } = release(scene, agent.name, size);
      succeeded(await agent.deploy(files));
      return async () => {
        const name = `e-${randomUUID().slice(0, 8)}`;
        await scene.pawl.admin.must('environmentCreate', { name });
        return { given: [agent.name, name], check: () => check(name) };
      };
    }),
    feature('rehearse', 'Rehearsing # runs', [1, 50], async (scene, size) => {
      const agent = await scene.agent('pawl.output(pawl.call("tool.desk.echo", pawl.params))');
      for (const item of records(size)) await scene.ran(agent, item);
      return { given: [agent, size], expected: times(size, () => 'SAME') };
    }),
    feature('plan', 'Planning # resources', [4, 1000], async ({ pawl }, size) => {
      await applyProject(pawl, project(size, 1));
      const expected = succeeded(await sendProject(pawl, 'snapshotPlan', project(size, 2))).risks.length;
      return async () => ({ given: [folder(project(size, 2 + Math.random()))], expected });
    }),
  ],
  requests: [
    transferring('A run that downloads # bytes from a tool', (down) => ({ up: 0, down })),
    transferring('A run that uploads # bytes to a tool', (up) => ({ up, down: 1 })),
  ],
};
