import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { Sandbox } from '../../src/sandbox/index.js';
import { PrivatePostgres } from '../../src/server/private-postgres.js';
import type { AgentClient } from '../support/client.js';
import { queryOn } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { granted, LOOPBACK, python, sendJson, shopAt, useRecordingServer } from '../support/gateway.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const readiness = async () => (await fetch(`${pawl.url}/readyz`)).json();

const WAYS: Record<string, (folder: string) => void> = {
  removed: (folder) => rmSync(folder, { recursive: true, force: true }),
  emptied: (folder) => readdirSync(folder).forEach((name) => rmSync(join(folder, name), { recursive: true })),
  'left with folders and no files': (folder) => {
    for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true }))
      if (entry.isFile()) rmSync(join(entry.parentPath, entry.name));
  },
};
const lose = (way: string) => ['cache', 'blobs'].forEach((part) => WAYS[way]!(join(pawl.dataDir, part)));

describe('a worker with warm agents', () => {
  let agents: AgentClient[];
  const outputs = () => Promise.all(agents.map(async (agent) => (await agent.run()).output));
  beforeAll(async () => {
    agents = [
      await pawl.deployed(saying('python')),
      await pawl.deployed({ 'agent.ts': "import { output } from 'pawl/agent';\noutput('node');" }),
    ];
  });

  it.each(Object.keys(WAYS))('runs and builds once its cache and blobs are %s', async (way) => {
    // An image is warmed at its second run.
    await outputs().then(outputs);
    await until(() => pawl.get(WarmPools).usage.sandboxes >= 2);
    lose(way);
    expect(await outputs()).toEqual(['python', 'node']);
    expect(await (await pawl.deployed(saying(way))).run()).toMatchObject({ output: way });
    expect(await readiness()).toMatchObject({ ready: true, checks: { disk: true, blobs: true } });
  });
});

it.each([
  ['fails for it', 'import late\npawl.output(late.WORD)'],
  [
    'does not notice',
    'pawl.output("here" if os.path.exists(os.path.dirname(__file__) + "/late.py") else "gone")',
  ],
])('resumes a run that loses its files halfway and %s', async (_, code) => {
  const held = new Promise<ServerResponse>((resolve) => (shop.handle = (_, response) => resolve(response)));
  const files = { ...python(`pawl.call("tool.shop.note", {})\n${code}`), 'late.py': 'WORD = "here"' };
  const { run } = await (await granted(pawl, files, { tools: { shop: shopAt(shop.url) } })).dispatch();
  const response = await held;
  lose('emptied');
  sendJson(response, 'ok');
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'here', attempt: 2 });
  expect(shop.seen).toHaveLength(1);
});

it('lets no run make a call that it would not have made with its files', async () => {
  const held = new Promise<ServerResponse>((resolve) => (shop.handle = (_, response) => resolve(response)));
  const code = `pawl.call("tool.shop.note", {})
fetch(pawl.tool_url("shop") + "/notes", {"sees": os.path.exists(__file__)})`;
  const { run } = await (await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } })).dispatch();
  const response = await held;
  lose('emptied');
  shop.handle = (_, next) => sendJson(next, 'ok');
  sendJson(response, 'ok');
  expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'SUCCEEDED' });
  expect(shop.seen.map(({ json }) => json)).toEqual([{}, { sees: true }]);
});

it('builds a version again that lost its files halfway', async () => {
  const sandbox = pawl.get(Sandbox);
  vi.spyOn(sandbox, 'prepare').mockImplementationOnce(async (spec) => {
    const prepared = await sandbox.prepare(spec);
    lose('emptied');
    return prepared;
  });
  expect(await (await pawl.deployed(saying('built'))).run()).toMatchObject({ output: 'built' });
});

it('is not ready while it cannot write its cache', async () => {
  const cache = join(pawl.dataDir, 'cache');
  rmSync(cache, { recursive: true });
  writeFileSync(cache, 'not a folder');
  expect(await readiness()).toMatchObject({ ready: false, checks: { disk: false } });
  rmSync(cache);
  expect(await readiness()).toMatchObject({ ready: true });
});

it("starts `pawl dev`'s PostgreSQL again, for as long as it takes", async () => {
  const folder = join(folderOf(), 'postgres');
  const postgres = await PrivatePostgres.start(folder, { fsync: 'off' });
  const news: string[] = [];
  postgres.onNews = (each) => news.push(each);
  try {
    await queryOn(postgres.url(), 'create table kept as select 1 as one');
    // As on a full disk, it goes down and cannot come up.
    renameSync(join(folder, 'pg_wal'), join(folder, 'away'));
    process.kill(Number.parseInt(readFileSync(join(folder, 'postmaster.pid'), 'utf8')), 'SIGQUIT');
    await until(() => news.some((each) => each.includes('pg_wal')));
    renameSync(join(folder, 'away'), join(folder, 'pg_wal'));
    await until(() => news.includes('PostgreSQL is back.'));
    expect(await queryOn(postgres.url(), 'table kept')).toEqual([{ one: 1 }]);
  } finally {
    await postgres.stop();
  }
});
