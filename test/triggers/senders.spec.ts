import { createHmac, randomUUID } from 'node:crypto';
import { codesOf } from '../support/client.js';
import { usePawl } from '../support/pawl.js';
import { ECHO, firingsOf } from '../support/triggers.js';
import { ended } from '../support/waits.js';

const pawl = usePawl();
beforeAll(async () => {
  await pawl.deployed({ 'agent.py': ECHO }, 'echo');
  await pawl.deployed({ 'agent.py': 'import pawl\npawl.output(pawl.wait("paid"))' }, 'order');
});

const SECRET = 'whsec_made-by-the-sender';
const FORM = { 'content-type': 'application/x-www-form-urlencoded' };
const now = () => Math.floor(Date.now() / 1000);
const hmac = (text: string, secret = SECRET) => createHmac('sha256', secret).update(text).digest('hex');
const SIGN = {
  SLACK: (body: string, time = now()) => ({
    'x-slack-request-timestamp': `${time}`,
    'x-slack-signature': `v0=${hmac(`v0:${time}:${body}`)}`,
  }),
  STRIPE: (body: string, time = now()) => ({
    'stripe-signature': `t=${time},v1=${hmac(`${time}.${body}`, 'an older secret')},v1=${hmac(`${time}.${body}`)},v0=00`,
  }),
};

async function webhook(options: object) {
  const name = randomUUID();
  const { path, secret } = await pawl.must('webhookSet', { name, agent: 'echo', ...options }, 'path secret');
  const send = async (body: unknown, headers = {}) => {
    const sent = typeof body === 'string' ? body : JSON.stringify(body);
    const response = await fetch(pawl.url + path, { method: 'POST', body: sent, headers });
    const text = await response.text();
    const { errors, ...answer } = JSON.parse(text || '{}');
    return { status: response.status, text, code: errors?.[0].extensions.code, ...answer };
  };
  const started = async () =>
    (await firingsOf(pawl, 'webhooks', name)).flatMap(({ run }) => run?.params ?? []);
  return { name, secret, send, started };
}

describe.each(['SLACK', 'STRIPE'] as const)('%s', (signature) => {
  const sign = SIGN[signature];
  const body = '{"id": "evt_1", "event_id": "Ev1", "city": "Zürich"}';

  it('is refused until its own secret is set, and when unsigned, altered, or out of the window', async () => {
    const hook = await webhook({ signature });
    expect(hook.secret).toBeNull();
    expect((await hook.send(body, sign(body))).code).toBe('BAD_SIGNATURE');
    await pawl.must('webhookSet', { name: hook.name, secret: SECRET });
    for (const headers of [
      {},
      sign(`${body} `),
      sign(body, now() - 310),
      sign(body, now() + 310),
      sign(body, NaN),
    ])
      expect(await hook.send(body, headers)).toMatchObject({ status: 401, code: 'BAD_SIGNATURE' });
    expect(await hook.started()).toEqual([]);
  });

  it('starts one run for an event that is retried, or replayed under another unsigned id', async () => {
    const hook = await webhook({ signature, secret: SECRET });
    const send = (age: number) =>
      hook.send(body, { ...sign(body, now() - age), 'idempotency-key': randomUUID() });
    const answers = [...(await Promise.all([send(280), send(280)])), await send(0)];
    expect(answers.map(({ status }) => status)).toEqual(Array(3).fill(signature === 'SLACK' ? 200 : 202));
    expect(await hook.started()).toEqual([JSON.parse(body)]);
  });
});

it("answers Slack's checks with no run, and reads its commands and buttons", async () => {
  const hook = await webhook({ signature: 'SLACK', secret: SECRET });
  const send = (body: string, headers = {}) => hook.send(body, { ...SIGN.SLACK(body), ...headers });
  const check = '{"type": "url_verification", "challenge": "abc"}';
  expect(await send(check)).toMatchObject({ status: 200, text: '{"challenge":"abc"}' });
  expect((await hook.send(check)).status).toBe(401);
  expect(await hook.send('ssl_check=1&token=x', FORM)).toMatchObject({ status: 200, text: '' });
  expect(await send('command=%2Fask&text=a+b&trigger_id=1.2', FORM)).toMatchObject({ status: 200, text: '' });
  await send(`payload=${encodeURIComponent('{"type": "block_actions"}')}`, FORM);
  expect(await hook.started()).toEqual([
    { command: '/ask', text: 'a b', trigger_id: '1.2' },
    { type: 'block_actions' },
  ]);
});

it('refuses a mapping that multiplies the body past the limit of params', async () => {
  const hook = await webhook({ mapping: { copies: Array(20_000).fill('${body.list}') } });
  expect(await hook.send({ list: Array(200_000).fill(1) })).toMatchObject({
    status: 413,
    code: 'LIMIT_EXCEEDED',
  });
});

it('names a session, and refuses a delivery that lacks it', async () => {
  const hook = await webhook({ session: 'chat-${body.chat}' });
  expect(await pawl.run((await hook.send({ chat: 7 })).runId, 'session')).toEqual({ session: 'chat-7' });
  for (const body of [{}, { chat: null }, { chat: {} }])
    expect(await hook.send(body)).toMatchObject({ status: 422, code: 'REFERENCE_UNRESOLVED' });
});

describe('a webhook that signals', () => {
  const start = async (agent: string, session?: string) =>
    (await pawl.must('runDispatch', { agent, session }, 'run { id }')).run;

  it("reaches a run by its id, and only one of its own agent's", async () => {
    const hook = await webhook({
      agent: 'order',
      signal: 'paid',
      runId: '${body.run}',
      mapping: { sum: '${body.sum}' },
    });
    const run = await start('order');
    for (const id of [(await start('echo')).id, 'nonsense'])
      expect((await hook.send({ run: id })).code).toBe('RUN_NOT_FOUND');
    expect(await hook.send({ run: run.id, sum: 5 })).toMatchObject({
      status: 202,
      outcome: 'SIGNALLED',
      runId: run.id,
    });
    expect((await ended(pawl, run)).output).toEqual({ sum: 5 });
    expect((await hook.send({ run: run.id })).code).toBe('RUN_ENDED');
  });

  it("reaches a session's first run, and a repeat does not reach the next, even if the first was not recorded", async () => {
    const hook = await webhook({ agent: 'order', signal: 'paid', session: '${body.cart}' });
    const send = (n: number) => hook.send({ cart: 'c', n }, { 'webhook-id': `${n}` });
    expect((await send(0)).code).toBe('RUN_NOT_FOUND');
    const [first, second] = [await start('order', 'c'), await start('order', 'c')];
    await send(1);
    expect((await ended(pawl, first)).output.n).toBe(1);
    await pawl.sql('delete from pawl.firings');
    expect((await send(1)).runId).toBe(first.id);
    await send(2);
    expect((await ended(pawl, second)).output.n).toBe(2);
  });

  it.each([
    { signal: 'paid' },
    { runId: '${body.run}' },
    { signal: 'paid', runId: '${body.a}', session: 'b' },
  ])('cannot be set as %j', async (options) =>
    expect(codesOf(await pawl.mutate('webhookSet', { name: 'bad', agent: 'order', ...options }))).toEqual([
      'INVALID_INPUT',
    ]),
  );
});
