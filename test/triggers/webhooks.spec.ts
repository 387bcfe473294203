import { createHmac, randomUUID } from 'node:crypto';
import { gzipSync } from 'node:zlib';
import { Webhook } from 'standardwebhooks';
import { startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { ECHO, firingsOf } from '../support/triggers.js';

const pawl = usePawl({ variables: { PAWL_MAX_WEBHOOK_MIB: '2' } });
beforeAll(() => pawl.deployed({ 'agent.py': ECHO }, 'echo'));

const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const githubSignature = (secret: string, body: string) => ({
  'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
});

async function post(url: string, body: any, headers: object = {}) {
  const type = body instanceof FormData ? {} : { 'content-type': 'application/json' };
  const response = await fetch(url, { method: 'POST', body, headers: { ...type, ...headers } as any });
  const { errors, ...answer } = JSON.parse(await response.text());
  return {
    status: response.status,
    code: errors?.[0].extensions.code,
    message: errors?.[0].message,
    ...answer,
  };
}

async function webhook(options: object = {}, server: TestPawl = pawl) {
  const name = `hook-${randomUUID().slice(0, 8)}`;
  const { path, secret } = await server.must(
    'webhookSet',
    { name, agent: 'echo', ...options },
    'path secret',
  );
  const send = (body: any, headers?: object) => post(server.url + path, body, headers);
  const paramsOf = async (body: any, headers?: object) =>
    (await server.run((await send(body, headers)).runId)).params;
  return { name, path, secret, send, paramsOf, history: () => firingsOf(server, 'webhooks', name) };
}

describe('the body', () => {
  it('becomes the params of a run', async () => {
    const hook = await webhook();
    const answer = await hook.send('{"city": "Zürich"}');
    expect(answer).toMatchObject({ status: 202, outcome: 'STARTED' });
    expect(await pawl.waitForRun(answer.runId)).toMatchObject({ output: { city: 'Zürich' } });
    expect(await hook.history()).toMatchObject([
      { run: { id: answer.runId, createdBy: `webhook:${hook.name}` } },
    ]);
  });

  it('is read as senders really write it', async () => {
    const hook = await webhook();
    const multipart = new FormData();
    multipart.set('a', 'é');
    expect(await hook.paramsOf('a=%C3%A9+x&b=1&b=2', FORM)).toEqual({ a: 'é x', b: ['1', '2'] });
    expect(await hook.send('a=caf%E9', FORM)).toMatchObject({ status: 400, code: 'BAD_ENCODING' });
    expect(await hook.paramsOf(multipart)).toEqual({ a: 'é' });
    expect(await hook.paramsOf('{"a": "é"}', FORM)).toEqual({ a: 'é' });
    expect(await hook.paramsOf('\uFEFF{"a":\r\n"é"}', { 'content-type': 'text/plain' })).toEqual({ a: 'é' });
    expect(await hook.paramsOf(Buffer.from('\uFEFF{"a": "é"}', 'utf16le'))).toEqual({ a: 'é' });
    expect(await hook.paramsOf('payload=%7B%22a%22%3A1%7D', { ...FORM, 'x-github-event': 'push' })).toEqual({
      a: 1,
    });
    expect(await hook.paramsOf(undefined)).toEqual({});
  });

  it.each([
    ['{"a":', 400, 'BAD_BODY'],
    ['[1]', 400, 'BAD_BODY'],
    [Buffer.from([0x7b, 0xff]), 400, 'BAD_ENCODING'],
    ['{"id": 12345678901234567890}', 422, 'NOT_JSON'],
    [JSON.stringify({ a: 'x'.repeat(1.5 * 2 ** 20) }), 413, 'LIMIT_EXCEEDED'],
    [' '.repeat(2 * 2 ** 20 + 1), 413, 'LIMIT_EXCEEDED'],
  ])('is refused with a code, in the answer and in the history (%#)', async (body, status, code) => {
    const hook = await webhook();
    expect(await hook.send(body)).toMatchObject({ status, code });
    expect(await hook.history()).toMatchObject([{ outcome: 'FAILED', error: { code }, run: null }]);
  });
});

describe('a mapping and a filter', () => {
  const rules = {
    mapping: {
      pr: '${body.pull_request.number}',
      title: '${headers.x-github-event} ${body.labels[0]}',
      note: '${body.note}',
    },
    when: {
      all_of: [
        { field: 'headers.x-github-event', equals: 'pull_request' },
        { field: 'body.action', in: ['opened'] },
      ],
    },
  };
  const event = (change: object = {}) =>
    JSON.stringify({ action: 'opened', pull_request: { number: 7 }, labels: ['${headers.host}'], ...change });
  const PULL_REQUEST = { 'X-GitHub-Event': 'pull_request' };

  it('pick the params, and leave what the sender wrote as text', async () => {
    const hook = await webhook(rules);
    expect(await hook.paramsOf(event(), PULL_REQUEST)).toEqual({
      pr: 7,
      title: 'pull_request ${headers.host}',
    });
    expect(await hook.send(event({ labels: [] }), PULL_REQUEST)).toMatchObject({
      code: 'REFERENCE_UNRESOLVED',
    });
    expect(await hook.send(event({ labels: [2 ** 60] }), PULL_REQUEST)).toMatchObject({ code: 'NOT_JSON' });
  });

  it('drop the events that should start nothing', async () => {
    const [hook, open] = [await webhook(rules), await webhook()];
    const dropped = { status: 200, outcome: 'FILTERED', runId: null };
    expect(await hook.send(event({ action: 'closed' }), PULL_REQUEST)).toMatchObject(dropped);
    expect(await hook.send(event(), { 'x-github-event': 'issues' })).toMatchObject(dropped);
    expect(await open.send('{}', { 'x-github-event': 'ping' })).toMatchObject(dropped);
    expect(await hook.history()).toMatchObject([{ outcome: 'FILTERED' }, { outcome: 'FILTERED' }]);
  });

  it.each([
    [{ mapping: { pr: '${bdy.number}' } }, 'BAD_REFERENCE', '${bdy.number}'],
    [{ mapping: { event: '${headers.X-Event}' } }, 'BAD_REFERENCE', 'x-event'],
    [{ mapping: 'text' }, 'INVALID_INPUT', 'must be an object'],
    [{ when: { field: 'action', equals: 'opened' } }, 'BAD_REFERENCE', '"action"'],
    [{ when: { field: 'body.action', equal: 'opened' } }, 'INVALID_INPUT', 'Did you mean "equals"'],
    [{ deliveryId: 'body.id' }, 'INVALID_INPUT', '${body.id}'],
    [{ signature: 'STANDARD', secret: 'this is not base64 at all' }, 'BAD_SECRET', 'whsec_'],
    [{ signature: 'GITHUB', secret: 'short' }, 'BAD_SECRET', '16 characters'],
    [{ secret: 'a-secret-with-no-scheme' }, 'INVALID_INPUT', 'signature'],
    [{ agent: 'nobody' }, 'AGENT_NOT_FOUND', 'nobody'],
  ])('%j is refused at save', async (change, code, text) => {
    const { userErrors } = await pawl.mutate('webhookSet', { name: 'bad', agent: 'echo', ...change });
    expect(userErrors[0]).toMatchObject({ code, message: expect.stringContaining(text) });
  });
});

describe('signatures', () => {
  const REFUSED = { status: 401, code: 'BAD_SIGNATURE' };

  it("are checked in GitHub's form, over the bytes as they were sent", async () => {
    const secret = 'the secret of the repository';
    const hook = await webhook({ signature: 'GITHUB', secret });
    const body = '{ "a" :\t1.0 }\n';
    expect(await hook.send(body)).toMatchObject(REFUSED);
    expect(await hook.send(body, { 'x-hub-signature-256': 'sha256=00' })).toMatchObject(REFUSED);
    expect(await hook.send('{"a":1}', githubSignature(secret, body))).toMatchObject(REFUSED);
    expect(await hook.send(body, githubSignature('another secret', body))).toMatchObject(REFUSED);
    expect(await hook.paramsOf(body, githubSignature(secret, body))).toEqual({ a: 1 });
    expect((await hook.history()).map(({ outcome }) => outcome)).toEqual([
      ...Array(4).fill('FAILED'),
      'STARTED',
    ]);
  });

  it('are checked in the Standard Webhooks form, with its time limit', async () => {
    const hook = await webhook({ signature: 'STANDARD' });
    const signed = (id: string, at = new Date()) => ({
      'webhook-id': id,
      'webhook-timestamp': `${Math.floor(at.getTime() / 1000)}`,
      'webhook-signature': `v1,AAAA ${new Webhook(hook.secret).sign(id, at, '{}')}`,
    });
    expect(await hook.send('{}', signed('a', new Date(Date.now() - 600_000)))).toMatchObject(REFUSED);
    expect(await hook.send('{}', { ...signed('a'), 'webhook-id': 'b' })).toMatchObject(REFUSED);
    expect(await hook.send('{}', signed('a'))).toMatchObject({ status: 202 });
  });

  it('stay on through a save that does not name them', async () => {
    const hook = await webhook({ signature: 'GITHUB' });
    const saved = await pawl.must('webhookSet', { name: hook.name, mapping: { a: 1 } }, 'path secret');
    expect(saved).toMatchObject({ path: null, secret: null });
    expect(await hook.send('{}')).toMatchObject(REFUSED);
    expect(await hook.paramsOf('{}', githubSignature(hook.secret, '{}'))).toEqual({ a: 1 });
    await pawl.must('webhookSet', { name: hook.name, signature: null });
    expect(await hook.send('{}')).toMatchObject({ status: 202 });
  });
});

describe('a repeated delivery', () => {
  it.each(['x-github-delivery', 'webhook-id', 'idempotency-key'])(
    'starts one run by its %s, on two servers at once',
    async (header) => {
      const [hook, other] = [await webhook(), await pawl.sibling()];
      const send = (url: string) => post(url + hook.path, '{"a": 1}', { [header]: 'one' });
      const answers = await Promise.all([pawl, other, pawl, other, pawl, other].map(({ url }) => send(url)));
      answers.push(await hook.send('{"a": 2}', { [header]: 'one' }));
      expect(answers).toEqual(Array(7).fill({ status: 202, outcome: 'STARTED', runId: answers[0].runId }));
      expect(await hook.history()).toMatchObject([{ deliveryId: 'one' }]);
      expect((await hook.send('{"a": 1}', { [header]: 'two' })).runId).not.toBe(answers[0].runId);
    },
  );

  it('can be known by a part of its body', async () => {
    const hook = await webhook({ deliveryId: '${body.id}' });
    expect((await hook.send('{"id": 5}')).runId).toBe((await hook.send('{"id": 5}')).runId);
    expect(await hook.send('{}')).toMatchObject({ status: 422, code: 'BAD_DELIVERY_ID' });
  });

  it('is tried anew when the first was refused', async () => {
    const agent = await pawl.deployed({ 'agent.py': `PARAMS = []\n${ECHO}` });
    const hook = await webhook({ agent: agent.name });
    const send = () => hook.send('{"a": 1}', { 'webhook-id': 'one' });
    expect(await send()).toMatchObject({ status: 422 });
    await agent.deploy({ 'agent.py': ECHO });
    expect(await send()).toMatchObject({ status: 202 });
  });
});

describe('the URL', () => {
  it('works until it is rotated, paused or deleted', async () => {
    const hook = await webhook();
    const { path } = await pawl.must('webhookSet', { name: hook.name, rotateUrl: true }, 'path');
    expect(await hook.send('{}')).toMatchObject({ status: 404, code: 'WEBHOOK_NOT_FOUND' });
    expect(await post(pawl.url + path, '{}')).toMatchObject({ status: 202 });
    await pawl.must('triggerPause', { name: hook.name });
    expect(await post(pawl.url + path, '{}')).toMatchObject({ status: 503, code: 'TRIGGER_PAUSED' });
    await pawl.must('triggerDelete', { name: hook.name });
    expect(await post(pawl.url + path, '{}')).toMatchObject({ status: 404 });
  });

  it('takes the RUN scope to make', async () => {
    const others = await pawl.withScopes(['READ', 'DEPLOY', 'APPLY', 'APPROVE']);
    await expect(others.mutate('webhookSet', { name: 'a', agent: 'echo' })).rejects.toThrow('FORBIDDEN');
  });

  it('is rate limited, and is in no log and no table, like its signing secret', async () => {
    const lines: unknown[] = [];
    const write = (...line: unknown[]) => void lines.push(line);
    const logger = { log: write, warn: write, error: write, debug: write, verbose: write };
    const server = await startPawl({ logger, variables: { PAWL_WEBHOOK_RATE_LIMIT: '2' } });
    await server.deployed({ 'agent.py': ECHO }, 'echo');
    const hook = await webhook({ signature: 'GITHUB' }, server);
    await hook.send('{}', githubSignature(hook.secret, '{}'));
    await hook.send('{}');
    expect(await hook.send('{}')).toMatchObject({ status: 429, code: 'RATE_LIMITED' });
    await fetch(server.url + hook.path);

    const [{ tables }] = await server.sql(`select schema_to_xml('pawl', true, false, '')::text as tables`);
    const everything = tables + JSON.stringify(lines);
    expect(everything).toContain(hook.name);
    expect(everything).not.toContain(hook.path.split('/')[2]);
    expect(everything).not.toContain(hook.secret.slice(6));
  });
});

it('drops history that is older than the limit', async () => {
  const hook = await webhook();
  await hook.send('{"old": true}');
  await pawl.sql(
    `update pawl.firings set id = '01800000-0000-7000-8000-000000000000'
     where trigger_id = (select id from pawl.triggers where name = $1)`,
    [hook.name],
  );
  await hook.send('{"old": false}');
  expect(await hook.history()).toMatchObject([{ run: { params: { old: false } } }]);
});

it("compares a form's text with a filter's numbers and booleans", async () => {
  const rules = [
    { field: 'body.total', gt: 9 },
    { field: 'body.test', not_equals: true },
    { field: 'body.zip', in: ['01234', 5] },
  ];
  const hook = await webhook({ when: { all_of: rules } });
  expect(await hook.paramsOf('total=10&test=0&zip=01234', FORM)).toEqual({
    total: '10',
    test: '0',
    zip: '01234',
  });
  for (const body of ['total=9&test=0&zip=01234', 'total=10&test=true&zip=01234'])
    expect((await hook.send(body, FORM)).outcome).toBe('FILTERED');
});

it('says that a body is compressed', async () => {
  const answer = await (await webhook()).send(gzipSync('{}'), { 'content-encoding': 'gzip' });
  expect(answer).toMatchObject({ status: 400, message: expect.stringContaining('compressed') });
});
