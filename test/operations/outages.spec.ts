import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import pg from 'pg';
import { PrivatePostgres } from '../../src/server/private-postgres.js';
import { RUN } from '../support/client.js';
import { DatabaseLine } from '../support/database-line.js';
import { folderOf } from '../support/folders.js';
import {
  granted,
  journalOf,
  LOOPBACK,
  python,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl({ worker: false, ...LOOPBACK });
const shop = useRecordingServer((_, response) => sendJson(response, 'ok'));
const TWO_NOTES = python('pawl.output([pawl.call("tool.shop.note", {"n": n}) for n in (1, 2)])');
const QUICK_TAKEOVER = { PAWL_WORKER_TIMEOUT_SECONDS: '2' };
const specs = (more = {}) => ({ tools: { shop: shopAt(shop.url) }, ...more });

const startWorker = (database: string, variables = {}) =>
  startPawl({
    database,
    logger: false,
    variables: { ...LOOPBACK.variables, PAWL_DATA_DIR: pawl.dataDir, ...variables },
  });

async function workerOnALine(variables = {}, more = {}) {
  const line = await DatabaseLine.to(pawl.database);
  await startWorker(line.url, variables);
  const agent = await granted(pawl, TWO_NOTES, specs(more));
  return { line, dispatch: async () => (await agent.dispatch()).run.id as string };
}

function holdNextCall() {
  const usual = shop.handle;
  return new Promise<ServerResponse>((resolve) => {
    shop.handle = (_, response) => ((shop.handle = usual), resolve(response));
  });
}

const ended = (id: string) => pawl.waitForRun(id, `${RUN} journalFault`);
const takenOver = (id: string) => until(async () => (await pawl.run(id)).attempt === 2);
const stepsOf = async (id: string) =>
  (await journalOf(pawl, id)).map(({ attempt, type }) => `${attempt} ${type}`);
const notes = () => shop.seen.map(({ json }) => json.n);

describe.each(['before', 'after'] as const)('a line that breaks %s the commit', (when) => {
  it.each(['CALL', 'RESULT', 'SUCCEEDED'])('of a %s costs the run nothing', async (text) => {
    const { line, dispatch } = await workerOnALine();
    const cut = line.cutAt(text, when);
    const id = await dispatch();
    await cut;
    await until(() => line.refused > 3);
    line.mend();
    expect(await ended(id)).toMatchObject({ output: ['ok', 'ok'], attempt: 1, journalFault: null });
    expect(await stepsOf(id)).toEqual(['1 CALL', '1 RESULT', '1 CALL', '1 RESULT']);
    expect(notes()).toEqual([1, 2]);
  });
});

it("does not charge an outage to the run's time", async () => {
  const { line, dispatch } = await workerOnALine({}, { agent: { constraints: { timeoutSeconds: 3 } } });
  const cut = line.cutAt('RESULT', 'before');
  const id = await dispatch();
  await cut;
  await new Promise((resolve) => setTimeout(resolve, 3000));
  line.mend();
  expect(await ended(id)).toMatchObject({ output: ['ok', 'ok'], attempt: 2 });
  expect(notes()).toEqual([1, 2]);
});

it('builds a version again that lost its line halfway', async () => {
  const line = await DatabaseLine.to(pawl.database);
  await startWorker(line.url);
  const cut = line.cutAt('into pawl.blobs', 'before');
  const { version } = await (await pawl.createAgent()).deploy(TWO_NOTES, { wait: false });
  await cut;
  line.mend();
  expect(await pawl.waitForBuild(version.id)).toMatchObject({ status: 'ACTIVE' });
});

describe('a worker that was cut off and replaced', () => {
  it('journals the answer that it held, and its successor goes on from there', async () => {
    const { line, dispatch } = await workerOnALine(QUICK_TAKEOVER);
    const cut = line.cutAt('RESULT', 'before');
    const id = await dispatch();
    await cut;
    await startWorker(pawl.database, QUICK_TAKEOVER);
    await takenOver(id);
    line.mend();
    expect(await ended(id)).toMatchObject({ output: ['ok', 'ok'], journalFault: null });
    expect(await stepsOf(id)).toEqual(['1 CALL', '1 RESULT', '2 CALL', '2 RESULT']);
    expect(notes()).toEqual([1, 2]);
  });

  it('is waited for as long as its call is out', async () => {
    const { line, dispatch } = await workerOnALine(QUICK_TAKEOVER);
    const held = holdNextCall();
    const id = await dispatch();
    const response = await held;
    line.cut();
    await startWorker(pawl.database, QUICK_TAKEOVER);
    await takenOver(id);
    line.mend();
    // A silent worker would be given two timeouts.
    await new Promise((resolve) => setTimeout(resolve, 5000));
    sendJson(response, 'slow');
    expect(await ended(id)).toMatchObject({ output: ['slow', 'ok'], attempt: 2, journalFault: null });
    expect(notes()).toEqual([1, 2]);
  });

  it('says that it never sent a call which it had journaled, so its successor does', async () => {
    const { line, dispatch } = await workerOnALine(QUICK_TAKEOVER);
    const cut = line.cutAt('CALL', 'after');
    const id = await dispatch();
    await cut;
    await startWorker(pawl.database, QUICK_TAKEOVER);
    await takenOver(id);
    line.mend();
    expect(await ended(id)).toMatchObject({ output: ['ok', 'ok'], journalFault: null });
    expect((await journalOf(pawl, id))[1]).toMatchObject({ attempt: 1, detail: { unsent: true } });
    expect(notes()).toEqual([1, 2]);
  });
});

it('keeps an answer while PostgreSQL has no connection left', async () => {
  const postgres = await PrivatePostgres.start(join(folderOf(), 'postgres'), {
    fsync: 'off',
    max_connections: '25',
  });
  const server = await startWorker(postgres.url());
  const hogs: pg.Client[] = [];
  const hog = async () => {
    const client = new pg.Client(postgres.url());
    await client.connect();
    hogs.push(client);
  };
  try {
    const held = holdNextCall();
    const { run } = await (await granted(server, TWO_NOTES, specs())).dispatch();
    const response = await held;
    // Each of the server's pooled connections is ended, and its place is taken.
    await hog();
    const pooled = `select pg_terminate_backend(pid, 5000) from pg_stat_activity where application_name = 'pawl'`;
    do
      while (
        await hog().then(
          () => true,
          () => false,
        )
      );
    while ((await hogs[0]!.query(pooled)).rowCount);
    await expect(server.sql('select')).rejects.toMatchObject({ code: '53300' });

    sendJson(response, 'kept');
    await new Promise((resolve) => setTimeout(resolve, 500));
    await Promise.all(hogs.splice(0).map((client) => client.end()));
    expect(await server.waitForRun(run.id)).toMatchObject({ output: ['kept', 'ok'] });
    expect(notes()).toEqual([1, 2]);
  } finally {
    await Promise.all(hogs.map((client) => client.end()));
    await server.stop();
    await postgres.stop();
  }
});
