import { createHash } from 'node:crypto';
import { GATED_RUN, grant, resume } from '../support/gateway.js';
import { setSecret } from '../support/project.js';
import { agentFile, useFrameworks } from './support/frameworks.js';
import { MIB_OF, useServiceServers, SERVICE_KEY } from './support/service-servers.js';

const { pawl, deployed, onWorker } = useFrameworks();
const services = useServiceServers();
const agents = new Map<string, Awaited<ReturnType<typeof deployed>>>();

const REPO = '/github/repos/acme/shop';
const PAGES = [
  `GET ${REPO}/issues?per_page=2`,
  'GET /github/repositories/7/issues?per_page=2&page=2',
  'GET /github/repositories/7/issues?per_page=2&page=3',
];
const RENAMED = ['GET /github/repos/acme/store', 'GET /github/repositories/7'];
const OPENED = `POST ${REPO}/issues`;

beforeAll(() => setSecret(pawl, 'SERVICE_KEY', SERVICE_KEY));

/** Runs until the approval, and resumes in a new sandbox on another worker. */
async function suspendedAndResumed(file: string, scene: string) {
  const agent = agents.get(file) ?? (await deployed(agentFile(file)));
  agents.set(file, agent);
  await grant(pawl, agent.name, { tools: services.tools() });
  const suspended = await onWorker('cold', () => agent.run({ scene }, GATED_RUN));
  const { output, ...run } = await onWorker('cold', () => resume(pawl, suspended));
  expect(run).toMatchObject({ status: 'SUCCEEDED', error: null, attempt: 2 });
  return { output, approval: suspended.pendingApprovals[0] };
}

it('Octokit pages, reads a nested path, follows a rename, and opens an issue after an approval', async () => {
  const { output, approval } = await suspendedAndResumed('services.ts', 'github');
  expect(output).toEqual({
    numbers: [1, 2, 3, 4, 5, 6],
    file: { path: 'src/a.ts' },
    renamed: 'acme/shop',
    opened: 7,
    refusal: expect.stringMatching(/^NOT_IN_MANIFEST: .*method: DELETE\n +path: \/repos\/acme\/shop/s),
  });
  expect(approval.arguments).toEqual({ owner: 'acme', repo: 'shop', title: 'Triage of 6' });
  expect(services.lines()).toEqual([...PAGES, `GET ${REPO}/contents/src%2Fa.ts`, ...RENAMED, OPENED]);
});

it("Stripe refunds once on a connected account, under the caller's key", async () => {
  const { output, approval } = await suspendedAndResumed('services.ts', 'stripe');
  expect(output).toEqual({
    refund: 're_1',
    refusal: expect.stringMatching(/^HEADER_NOT_ALLOWED: .*passHeaders:\n +- stripe-context/s),
  });
  expect(approval).toMatchObject({
    arguments: { amount: 500 },
    description: expect.stringContaining('acct_1'),
  });
  expect(services.lines()).toEqual([
    'GET /stripe/v1/charges/ch_1',
    'POST /stripe/v1/charges/ch_1',
    'POST /stripe/v1/refunds',
  ]);
  const { headers, body } = services.seen[2]!;
  expect(headers).toMatchObject({
    'stripe-account': 'acct_1',
    'idempotency-key': 'refund-ch_1',
    'stripe-version': expect.any(String),
  });
  expect(body.toString()).toBe('charge=ch_1&amount=500&metadata[by]=agent');
});

it('Slack posts and uploads, and tries no refusal again', async () => {
  expect((await suspendedAndResumed('services.ts', 'slack')).output).toEqual({
    ts: '1.2',
    ok: true,
    refusals: [
      expect.stringMatching(/NOT_IN_MANIFEST: .*path: \/chat.delete/s),
      expect.stringContaining('NOT_IN_MANIFEST: '),
    ],
  });
  expect(services.lines()).toEqual([
    'POST /slack/chat.postMessage',
    'POST /slack/files.getUploadURLExternal',
    'POST /slack-files/upload/v1/abc',
    'POST /slack/files.completeUploadExternal',
  ]);
  expect(services.seen[2]!.body.includes(Buffer.from([0, 255, 13, 10, 128]))).toBe(true);
});

const refusal = expect.stringMatching(/403.*NOT_GRANTED: .* https:\/\/elsewhere\.test\//);

it.each([
  ['requests', { numbers: [1, 2, 3, 4, 5, 6], refusal }, PAGES],
  ['httpx', { renamed: 'acme/shop' }, RENAMED],
  ['urllib', { file: { path: 'src/a.ts' }, refusal }, [`GET ${REPO}/contents/src/a.ts`]],
])('%s works as it is written', async (client, expected, lines) => {
  const { output } = await suspendedAndResumed('http_clients.py', `by_${client}`);
  expect(output).toEqual({ ...expected, opened: 7 });
  expect(services.lines()).toEqual([...lines, OPENED]);
});

it("moves 200 MiB each way, once, without holding it in the server's memory", async () => {
  const digestOf = (mib: Buffer) =>
    Array(200)
      .fill(mib)
      .reduce((hash, each) => hash.update(each), createHash('sha256'))
      .digest('hex');
  const before = process.memoryUsage().arrayBuffers;
  let peak = before;
  const watch = setInterval(() => (peak = Math.max(peak, process.memoryUsage().arrayBuffers)), 20);
  const { output } = await suspendedAndResumed('http_clients.py', 'transfer').finally(() =>
    clearInterval(watch),
  );
  expect(output).toEqual({ down: digestOf(MIB_OF.down), up: digestOf(MIB_OF.up) });
  expect(services.lines()).toEqual([`GET ${REPO}/tarball`, `PUT ${REPO}/tarball`, OPENED]);
  expect(peak - before).toBeLessThan(120 * 2 ** 20);
});
