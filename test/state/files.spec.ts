import { createHash, randomBytes, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlobStore } from '../../src/platform/storage/index.js';
import { cliOf } from '../support/cli.js';
import { codesOf, type Client } from '../support/client.js';
import { folderOf } from '../support/folders.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  node,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { insistOnWarm, IS_WARM } from '../support/warm.js';
import { runWorkflow } from '../support/workflows.js';

const LIMITS = { PAWL_MAX_FILE_MIB: '24', PAWL_RUN_SCRATCH_MIB: '16', PAWL_KEEP_RUN_DAYS: '7' };
const pawl = usePawl({ variables: { ...LOOPBACK.variables, ...LIMITS } });
const shop = useRecordingServer();

const PARAMS = 'PARAMS = [{"name": "doc", "type": "file", "required": True}]\n';
const FILES = 'files { nodes { id name bytes digest param downloadPath } }';
const digestOf = (content: Buffer) => createHash('sha256').update(content).digest('hex');
const as = ({ key }: Client) => ({ authorization: `Bearer ${key}` });

async function upload(name: string, body: any, client: Client = pawl, headers = {}): Promise<any> {
  const url = `${pawl.url}/files?${new URLSearchParams({ name })}`;
  const response = await fetch(url, {
    method: 'POST',
    body,
    duplex: 'half',
    headers: { ...as(client), ...headers },
  });
  const { errors, ...file } = (await response.json()) as any;
  return errors ? `${response.status} ${errors[0].extensions.code}` : file;
}
const download = (path: string, client: Client = pawl) => fetch(pawl.url + path, { headers: as(client) });

it.each([
  [
    'Python',
    python(`${PARAMS}path = pawl.params["doc"]
copy = pawl.attach(path, "cöpy.bin")
open("/tmp/stamp", "w").write(open("/proc/uptime").read())
pawl.attach("/tmp/stamp")
pawl.call("tool.shop.refund", {"amount": 1, "path": path})
pawl.output([os.path.basename(path), os.path.getsize(path), copy])`),
  ],
  [
    'TypeScript',
    node(`import { readFileSync, statSync, writeFileSync } from 'node:fs';
export const PARAMS = [{ name: 'doc', type: 'file', required: true }];
const path = pawl.params.doc;
const copy = await pawl.attach(path, 'cöpy.bin');
writeFileSync('/tmp/stamp', readFileSync('/proc/uptime'));
await pawl.attach('/tmp/stamp');
await pawl.call('tool.shop.refund', { amount: 1, path });
pawl.output([path.split('/').at(-1), statSync(path).size, copy]);`),
  ],
])(
  '%s takes and attaches files that are larger than a call or /tmp, once across a suspension',
  async (_, files) => {
    const content = randomBytes(20 * 2 ** 20);
    const { id } = await upload('q3 report.bin', content);
    const agent = await granted(pawl, files, { tools: { shop: shopAt(shop.url) } });
    const run = await resume(pawl, await agent.run({ doc: id }, GATED_RUN));
    const { nodes } = (await pawl.run(run.id, FILES)).files;
    const same = { bytes: content.length, digest: digestOf(content) };
    expect(nodes).toMatchObject([
      { id, name: 'q3 report.bin', param: 'doc', ...same },
      { name: 'cöpy.bin', param: null, ...same },
      { name: 'stamp' },
    ]);
    expect(run).toMatchObject({
      attempt: 2,
      params: { doc: id },
      output: ['q3 report.bin', content.length, { id: nodes[1].id }],
    });
    const response = await download(nodes[1].downloadPath);
    expect(response.headers.get('content-disposition')).toBe("attachment; filename*=UTF-8''c%C3%B6py.bin");
    expect(digestOf(Buffer.from(await response.arrayBuffer()))).toBe(same.digest);
  },
);

it('takes a file from the command, even an empty one', async () => {
  const agent = await pawl.deployed(
    python(
      `${PARAMS}pawl.output([open(pawl.params["doc"]).read(), pawl.attach(pawl.params["doc"])["name"]])`,
    ),
  );
  const path = join(folderOf(), 'empty.json');
  writeFileSync(path, '');
  expect(await cliOf(pawl).json('run', agent.name, '-f', `doc=${path}`)).toMatchObject({
    output: ['', 'empty.json'],
  });
});

it("passes files from a workflow's input to its steps, and from step to step", async () => {
  const code = `${PARAMS}text = open(pawl.params["doc"]).read() + "!"
open("/tmp/out", "w").write(text)
pawl.output({"text": text, **pawl.attach("/tmp/out")})`;
  const { name } = await pawl.deployed(python(code));
  const steps = [
    { id: 'one', agent: name, with: { doc: '${input.doc}' } },
    { id: 'two', agent: name, with: { doc: '${steps.one.output.id}' } },
  ];
  await applyProject(pawl, projectOf({ agents: { [name]: {} }, workflows: { flow: { steps } } }));
  const run = await runWorkflow(pawl, 'flow', { doc: (await upload('a', 'hi')).id });
  expect(run.children.map(({ output }: any) => output.text)).toEqual(['hi!', 'hi!!']);
  expect(await runWorkflow(pawl, 'flow', { doc: randomUUID() })).toMatchObject({
    error: { message: expect.stringContaining('names no file') },
  });
});

it('refuses bad files with a code', async () => {
  const large = Buffer.alloc(25 * 2 ** 20);
  expect(await upload('a', large)).toBe('413 LIMIT_EXCEEDED');
  expect(await upload('a', new Blob([large]).stream())).toBe('413 LIMIT_EXCEEDED');
  for (const name of ['', '..', 'a/b', 'a\n', 'é'.repeat(128)])
    expect(await upload(name, 'x')).toBe('400 INVALID_INPUT');
  expect(await upload('a', new FormData())).toBe('400 INVALID_INPUT');
  expect(await upload('a', '{ not json', pawl, { 'content-type': 'application/json' })).toMatchObject({
    bytes: 10,
  });

  const agent = await pawl.deployed(
    python(`${PARAMS}open("/tmp/large", "w").truncate(25 * 2**20)
def code(*args):
    try: return pawl.attach(*args)["bytes"]
    except pawl.CallError as error: return error.code
pawl.output([code("/tmp/large"), code("/tmp"), code(pawl.params["doc"], "../x"), code(pawl.params["doc"])])`),
  );
  expect(codesOf(await agent.dispatch({ params: { doc: 'report.pdf' } }))).toEqual(['PARAM_INVALID']);
  expect(codesOf(await agent.dispatch({ params: { doc: randomUUID() } }))).toEqual(['FILE_NOT_FOUND']);
  const run = await agent.run({ doc: (await upload('a', 'abc')).id });
  expect(run.output).toEqual(['LIMIT_EXCEEDED', 'ARGUMENTS_INVALID', 'INVALID_INPUT', 3]);
});

it("keeps files from other environments' keys, and from scopes that do not cover them", async () => {
  await pawl.must('environmentCreate', { name: 'other' });
  const stranger = await pawl.withScopes(['READ', 'RUN'], 'other');
  const agent = await pawl.deployed(python(PARAMS));
  const theirs = await upload('a', 'theirs', stranger);
  expect(codesOf(await agent.dispatch({ params: { doc: theirs.id } }))).toEqual(['FILE_NOT_FOUND']);
  const run = await agent.run({ doc: (await upload('a', 'ours')).id }, `id ${FILES}`);
  const [{ downloadPath }] = run.files.nodes;
  expect((await download(downloadPath, stranger)).status).toBe(404);
  expect((await download(`/runs/${run.id}/files/${theirs.id}`)).status).toBe(404);
  expect((await download(downloadPath, await pawl.withScopes(['DEPLOY']))).status).toBe(403);
  expect(await upload('a', 'x', await pawl.withScopes(['READ']))).toBe('403 FORBIDDEN');
});

it('keeps a file for as long as a run has it, and fails a run whose file is lost', async () => {
  const agent = await pawl.deployed(python(PARAMS));
  const [kept, expired, unused] = await Promise.all(
    ['kept', 'expired', 'unused'].map((name) => upload(name, name)),
  );
  const [, old] = [await agent.run({ doc: kept.id }), await agent.run({ doc: expired.id })];
  await pawl.sql(`update pawl.agent_runs set finished_at = now() - interval '8 days' where id = $1`, [
    old.id,
  ]);
  await pawl.sql(`update pawl.files set created_at = now() - interval '9 days'`);
  await pawl.sql(`update pawl.blobs set claimed_at = now() - interval '9 days'`);
  const fresh = await upload('fresh', 'fresh');
  await pawl.must('garbageCollect', {});
  const stored: string[] = [];
  for await (const { digest } of pawl.get(BlobStore).list()) stored.push(digest);
  expect([kept, fresh, expired, unused].map(({ digest }) => stored.includes(digest))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect(codesOf(await agent.dispatch({ params: { doc: unused.id } }))).toEqual(['FILE_NOT_FOUND']);

  await pawl.get(BlobStore).remove(kept.digest);
  expect(await agent.run({ doc: kept.id })).toMatchObject({ error: { code: 'PLATFORM_ERROR' } });
});

it('keeps an upload for as long as a schedule names it, and refuses a schedule whose file is missing', async () => {
  const agent = await pawl.deployed(python(PARAMS));
  const schedule = (doc: string) =>
    pawl.mutate('scheduleSet', { name: 'yearly', agent: agent.name, cron: '0 0 1 1 *', params: { doc } });
  const collect = async () => {
    await pawl.sql(`update pawl.files set created_at = now() - interval '9 days'`);
    await pawl.must('garbageCollect', {});
  };
  const [first, second] = [await upload('first', 'first'), await upload('second', 'second')];
  expect(codesOf(await schedule(first.id))).toEqual([]);
  await collect();
  expect(codesOf(await schedule(second.id))).toEqual(['FILE_NOT_FOUND']);
  expect(codesOf(await schedule(first.id))).toEqual([]);
  await pawl.must('triggerDelete', { name: 'yearly' });
  await collect();
  expect(codesOf(await schedule(first.id))).toEqual(['FILE_NOT_FOUND']);
});

it('has the files in place before the first line of a warm run, and does not fetch them again for a child', async () => {
  const warm = await startPawl();
  insistOnWarm(warm);
  const response = await fetch(`${warm.url}/files?name=a.txt`, {
    method: 'POST',
    body: 'a',
    headers: as(warm),
  });
  const { id } = (await response.json()) as any;
  const commonJs = await warm.deployed({
    'agent.ts': `export const PARAMS = [{ name: 'doc', type: 'file' }];
const pawl = require('pawl/agent');
pawl.output([${IS_WARM.node}, require('fs').readFileSync(pawl.params.doc, 'utf8')]);`,
  });
  const parent = await warm.deployed(
    python(`${PARAMS}import subprocess
open(pawl.params["doc"], "a").write("b")
subprocess.run(["python", "-c", "import pawl"], check=True)
pawl.output([${IS_WARM.python}, open(pawl.params["doc"]).read()])`),
  );
  expect(await commonJs.run({ doc: id })).toMatchObject({ error: null, output: [true, 'a'] });
  expect(await parent.run({ doc: id })).toMatchObject({ error: null, output: [true, 'ab'] });
});
