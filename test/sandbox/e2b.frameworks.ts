import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Metrics, sha256 } from '../../src/platform/index.js';
import { Rehearser } from '../../src/rehearsals/rehearser.js';
import { Runtime } from '../../src/runtimes/index.js';
import { Account } from '../../src/sandbox/e2b/account.js';
import { Downloader } from '../../src/sandbox/index.js';
import { spawnPawl } from '../support/cli.js';
import { refuse } from '../support/e2b/exchange.js';
import { useE2b } from '../support/e2b/stand-in.js';
import {
  granted,
  LOOPBACK,
  python,
  resume,
  runGranted,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { useHttpServer } from '../support/http.js';
import { usePackageIndex } from '../support/package-index.js';
import { ADMIN_KEY, saying, startPawl, TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const [INDEX_PASSWORD, SHOP_TOKEN] = ['the-password-of-the-index', 'the-token-of-the-shop'];
const STAYING = { 'agent.py': 'import time\nprint("working")\ntime.sleep(600)' };

const e2b = useE2b();
const shop = useRecordingServer(({ json }, response) => sendJson(response, json));
const index = usePackageIndex((listener) =>
  useHttpServer((request, response) =>
    request.headers.authorization === `Basic ${btoa(`pawl:${INDEX_PASSWORD}`)}`
      ? listener(request, response)
      : response.writeHead(401).end(),
  ),
);
const signedIn = (url: string) => url.replace('//', `//pawl:${INDEX_PASSWORD}@`);
const pawl = usePawl(() => ({
  variables: {
    ...LOOPBACK.variables,
    ...Object.fromEntries(Object.entries(index.variables()).map(([name, url]) => [name, signedIn(url)])),
    ...e2b.variables(),
  },
}));

const uploadsSince = (mark: number) =>
  e2b.received
    .slice(mark)
    .filter(({ method, path }) => `${method} ${path}` === 'POST /files')
    .map(({ query }) => query.get('path')!.replace('/opt/', ''));
const isUploadOf = (name: string, { method, query }: { method: string; query: URLSearchParams }) =>
  method === 'POST' && query.get('path')?.endsWith(name);

const attemptOf = async ({ id }: { id: string }, server = pawl) =>
  (await server.sql('select attempt from pawl.agent_runs where id = $1', [id]))[0].attempt;

async function started(client: typeof pawl, files: Record<string, string>) {
  const { run } = await (await client.deployed(files)).dispatch({});
  await until(async () => (await client.run(run.id)).logText, 300_000);
  return run;
}

afterEach(() => expect(e2b.live.map(({ id }) => id)).toEqual([]));

describe('a layer', () => {
  const files = (n: number) => ({
    'agent.py': `import lib, pawl\npawl.output(${n})`,
    'requirements.txt': 'lib',
  });
  let agent: Awaited<ReturnType<typeof pawl.deployed>>;

  beforeAll(async () => {
    index.wheel('lib', '1.0.0');
    await pawl.must('packageAllow', { runtime: 'PYTHON', specs: ['lib'] });
    agent = await pawl.deployed(files(1));
    expect(await agent.run()).toMatchObject({ output: 1 });
  });

  it('is uploaded once, so that an edit installs nothing and sends only its code', async () => {
    expect(uploadsSince(0).filter((path) => path === 'pawl/layer.tar')).toHaveLength(1);
    const [mark, snapshots] = [e2b.received.length, e2b.snapshots.size];
    await pawl.restart();
    await agent.deploy(files(2), { rehearse: false });
    expect(await agent.run()).toMatchObject({ output: 2, version: { number: 2 } });
    expect(uploadsSince(mark).filter((path) => !/^pawl\/(code|work|etc)\.tar$/.test(path))).toEqual([]);
    expect(e2b.everything(mark)).not.toMatch(/VERSION = |\.whl/);
    expect(e2b.snapshots.size).toBe(snapshots);
  });

  it('is saved from a machine in which no guest has run', () => {
    const machinesWith = (test: (request: (typeof e2b.received)[0]) => unknown) =>
      e2b.received.filter(test).map(({ path, headers }) => headers['e2b-sandbox-id'] ?? path.split('/')[2]);
    const saved = machinesWith(({ path }) => path.endsWith('/snapshots'));
    const inhabited = machinesWith(({ path, body }) => path.endsWith('/Start') && body.includes('PAWL_JAIL'));
    expect([saved.length, inhabited.length]).not.toContain(0);
    expect(saved.filter((id) => inhabited.includes(id))).toEqual([]);
  });

  it('is uploaded again if its snapshot is gone, and those that have lain unused then go', async () => {
    const { templateID } = e2b.boxes.at(-1)!.request;
    e2b.snapshots.delete(templateID);
    await pawl.sql(`update pawl.e2b_bases set used_at = now() - interval '8 days'`);
    expect(await agent.run()).toMatchObject({ output: 2 });
    expect([...e2b.snapshots.keys()]).toEqual([templateID]);
  });

  it.each(['layer.tar', 'code.tar'])(
    'leaves no sandbox when the upload of %s fails, and the run is tried again',
    async (name) => {
      if (name === 'layer.tar') e2b.snapshots.clear();
      let doomed: unknown;
      e2b.conduct.mishap = (request, response) => {
        const id = request.headers['e2b-sandbox-id'];
        if (!isUploadOf(name, request) || (doomed ??= id) !== id) return false;
        refuse(response, 507, 'not enough disk space');
        return true;
      };
      expect(await agent.run()).toMatchObject({ output: 2 });
      expect(e2b.boxes.find(({ id }) => id === doomed)).toMatchObject({ isLive: false });
    },
  );
});

it('loses and repeats nothing when streams drop or stall, and when requests go unanswered', async () => {
  const code = `import hashlib
echoed = [pawl.call("tool.shop.note", {"text": str(n) * 200_000})["text"] for n in range(5)]
for n in range(20_000): print(n)
pawl.output(hashlib.sha256("".join(echoed).encode()).hexdigest())`;
  let [pieces, inputs] = [0, 0];
  const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
  e2b.conduct.cut = () => (++pieces === 15 ? 'stall' : pieces % 11 === 0 && 'drop');
  e2b.conduct.mishap = ({ path }, response) => {
    if (!path.endsWith('/SendInput') || ++inputs % 3 !== 0) return false;
    // Every other one of these still reaches the keeper.
    response.destroy();
    return inputs % 2 === 0;
  };
  const machines = e2b.boxes.length;
  const { output, logText } = await agent.run();
  expect(output).toBe(sha256([0, 1, 2, 3, 4].map((n) => `${n}`.repeat(200_000)).join('')));
  expect(logText).toBe(Array.from({ length: 20_000 }, (_, n) => `${n}\n`).join(''));
  expect([shop.seen.length, e2b.boxes.length - machines]).toEqual([5, 1]);
  expect(Math.min(pieces, inputs * 3)).toBeGreaterThan(22);
});

it('waits out a full account and a rate limit, at no cost in tries', async () => {
  const agent = await pawl.deployed(saying('through'));
  e2b.conduct.maxSandboxes = 0;
  const { run } = await agent.dispatch({});
  // The default of four tries would have been used up by then.
  await until(async () => (await attemptOf(run)) > 4, 300_000);
  let requests = 0;
  e2b.conduct.maxSandboxes = 20;
  e2b.conduct.mishap = (_, response) =>
    ++requests % 3 === 0 && (refuse(response, 429, 'Rate limit exceeded'), true);
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 'through' });
});

it('lets no bad edit past its rehearsal while the account is full', async () => {
  const agent = await pawl.deployed(saying('sound'));
  await agent.run();
  const rehearser = pawl.get(Rehearser);
  const rehearse = rehearser.rehearse.bind(rehearser);
  const spy = vi.spyOn(rehearser, 'rehearse').mockImplementationOnce((programme) => {
    e2b.conduct.maxSandboxes = 0;
    return rehearse(programme).finally(() => e2b.behave());
  });
  await agent.deploy({ 'agent.py': 'raise ValueError("a bad edit")' });
  expect(await agent.run()).toMatchObject({ output: 'sound' });
  expect(spy).toHaveBeenCalledTimes(2);
});

it('does not charge a run for the time in which it waits for a machine', async () => {
  const hurried = await startPawl({ variables: { ...e2b.variables(), PAWL_RUN_TIMEOUT_SECONDS: '4' } });
  const agent = await hurried.deployed(saying('in time'));
  e2b.conduct.maxSandboxes = 0;
  const { run } = await agent.dispatch({});
  await until(async () => (await attemptOf(run, hurried)) > 2, 300_000);
  e2b.behave();
  expect(await hurried.waitForRun(run.id)).toMatchObject({ error: null, output: 'in time' });
});

it('can still reach a machine while hundreds of streams are open', async () => {
  const machine = await pawl.get(Account).start('pawl');
  try {
    const { pid } = await machine.commands.run('cat', { user: 'root', stdin: true, background: true });
    let heard = 0;
    const options = { onStdout: () => void heard++, requestTimeoutMs: 20_000 };
    await Promise.all(Array.from({ length: 250 }, () => machine.commands.connect(pid, options)));
    await machine.commands.sendStdin(pid, 'x');
    await until(() => heard === 250);
  } finally {
    await machine.end();
  }
});

it("fails a run whose limit is above the template's memory at once, and says so", async () => {
  const greedy = await startPawl({ variables: { ...e2b.variables(), PAWL_RUN_MEMORY_MIB: '4000' } });
  const run = await (await greedy.deployed(saying('never'))).run();
  expect(run.error).toMatchObject({ code: 'PLATFORM_ERROR', message: expect.stringContaining('4384 MiB') });
  expect(await attemptOf(run, greedy)).toBe(1);
});

it('uses up a try for a lost machine only if the run got no further in it', async () => {
  const code = `pawl.output(pawl.call("tool.shop.note", {}))`;
  const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
  const ended = vi.spyOn(pawl.get(Metrics).jobs, 'inc');
  shop.handle = async (_, response) => {
    await e2b.live[0]!.kill();
    // The next is lost at its launch.
    const machines = e2b.boxes.length;
    e2b.conduct.mishap = async ({ path, headers }) => {
      const next = e2b.boxes[machines];
      if (next && path.endsWith('/SendInput') && headers['e2b-sandbox-id'] === next.id) await next.kill();
    };
    sendJson(response, 'noted');
  };
  const run = await agent.run();
  expect([run.output, shop.seen.length]).toEqual(['noted', 1]);
  const tries = ended.mock.calls.map(([labels]: any[]) => labels).filter(({ task }) => task === 'run');
  expect(tries.slice(0, 2).map(({ outcome }) => outcome)).toEqual(['handed_back', 'failed']);
});

it("goes on in a new sandbox when one reaches its plan's cap, and repeats no call", async () => {
  const code = `pawl.call("tool.shop.note", {"n": 1})\npawl.output(pawl.call("tool.shop.order", {"id": "1"}))`;
  const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
  shop.handle = async ({ method }, response) => {
    if (method === 'GET' && shop.seen.length === 2) {
      const [box] = e2b.live;
      e2b.conduct.maxLifeMs = Date.now() - +box!.startedAt;
      await until(() => !box!.isLive && (e2b.behave(), true));
    }
    sendJson(response, 'shipped');
  };
  const run = await agent.run();
  expect(run).toMatchObject({ status: 'SUCCEEDED', output: 'shipped' });
  expect(shop.lines().filter((line) => line === 'POST /notes')).toHaveLength(1);
  expect(await attemptOf(run)).toBe(2);
});

it('builds its own image of a version, and resumes a run that was suspended under bubblewrap', async () => {
  const moved = await startPawl(LOOPBACK);
  const code = `pawl.call("tool.shop.note", {"at": time.time()})\npawl.output(pawl.call("tool.shop.refund", {"amount": 1}))`;
  const suspended = await runGranted(moved, python(code), { tools: { shop: shopAt(shop.url) } });
  const mark = e2b.received.length;
  await moved.restart({ variables: { ...LOOPBACK.variables, ...e2b.variables() } });
  expect(await resume(moved, suspended)).toMatchObject({ status: 'SUCCEEDED', output: { amount: 1 } });
  expect(shop.lines()).toEqual(['POST /notes', 'POST /refunds']);
  expect(e2b.everything(mark).includes('"entry":"_pawl_compile.py"')).toBe(true);
});

it('leaves no sandbox after a cancel', async () => {
  const run = await started(pawl, STAYING);
  expect(e2b.live).toHaveLength(1);
  await pawl.must('runCancel', { id: run.id });
  expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'CANCELLED' });
  await until(() => e2b.live.length === 0, 10_000);
});

it('renews a lease for as long as its worker lives, and no longer', async () => {
  const variables = { ...e2b.variables(), PAWL_E2B_LEASE_SECONDS: '12' };
  const api = await startPawl({ worker: false, variables });
  const worker = spawnPawl(['worker'], {
    env: {
      ...TEST_VARIABLES,
      ...variables,
      DATABASE_URL: api.database,
      PAWL_DATA_DIR: api.dataDir,
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
    },
  });
  await started(api, STAYING);
  const [box] = e2b.live;
  await until(() => Date.now() - +box!.startedAt > 14_000);
  expect(e2b.live).toEqual([box]);
  await worker.stop('SIGKILL');
  await until(() => e2b.live.length === 0, 15_000);
});

it('is never sent a secret, and gives no sandbox a network', async () => {
  await pawl.must('secretSet', { name: 'SHOP_TOKEN', value: SHOP_TOKEN });
  shop.handle = ({ headers }, response) => sendJson(response, `noted for ${headers.authorization}`);
  const http = { baseUrl: shop.url, headers: { authorization: 'env:SHOP_TOKEN' } };
  const agent = await granted(pawl, python('pawl.output(pawl.call("tool.shop.note", {}))'), {
    tools: { shop: shopAt('', { http }) },
  });
  expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' });
  expect(shop.seen[0]!.headers.authorization).toBe(SHOP_TOKEN);

  const sent = e2b.everything();
  const encryptionKey = readFileSync(join(pawl.dataDir, 'keys', 'encryption-key'), 'utf8').trim();
  const secrets = [
    SHOP_TOKEN,
    INDEX_PASSWORD,
    btoa(`pawl:${INDEX_PASSWORD}`),
    ADMIN_KEY,
    encryptionKey,
    pawl.database,
  ];
  expect([...secrets, 'noted for'].filter((text) => sent.includes(text))).toEqual(['noted for']);
  const toSandboxes = e2b.received.filter(({ headers }) => headers['e2b-sandbox-id']);
  expect(toSandboxes.filter(({ headers }) => headers['x-api-key'])).toEqual([]);
  for (const { request } of e2b.boxes)
    expect(request).toMatchObject({ allow_internet_access: false, network: { allowPublicTraffic: false } });
});

it('downloads only from an index that it has been told of', async () => {
  const spec = { runtime: Runtime.PYTHON, files: new Map(), variables: {} };
  await expect(pawl.get(Downloader).withFolder(spec, async () => null)).rejects.toThrow(
    'Set AGENT_MIRROR_URL',
  );
  const { userErrors } = await pawl.mutate('packageAllow', { runtime: 'PYTHON', specs: ['unheard-of'] });
  expect(userErrors).toMatchObject([
    { code: 'DOWNLOAD_FAILED', message: expect.stringContaining('No matching distribution') },
  ]);
});
