import { generateKeyPairSync, randomUUID, verify } from 'node:crypto';
import {
  granted,
  GATED_RUN,
  journalOf,
  LOOPBACK,
  python,
  sendJson,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { setSecret } from '../support/project.js';
import { until } from '../support/until.js';
import { Keyring, SecretsService } from '../../src/access/index.js';

const pawl = usePawl(LOOPBACK);

/** Like a real one, it replaces the refresh token at each use, and refuses all once it has seen one twice. */
const account = {
  refreshToken: '',
  tokens: [] as string[],
  lifeSeconds: 3600,
  hold: Promise.resolve() as Promise<unknown>,
};
const issuer = useRecordingServer(async ({ body }, response) => {
  const given = new URLSearchParams(body).get('refresh_token');
  const isSpent = given !== null && given !== account.refreshToken;
  account.refreshToken = `refresh-${randomUUID()}`;
  if (isSpent)
    return sendJson(response, { error: 'invalid_grant', error_description: `Spent: ${given}` }, 400);
  const access_token = `access-${randomUUID()}`;
  account.tokens.push(access_token);
  await account.hold;
  sendJson(response, {
    access_token,
    expires_in: `${account.lifeSeconds}`,
    refresh_token: account.refreshToken,
  });
});
const shop = useRecordingServer(({ headers: { authorization = '' } }, response) =>
  sendJson(response, { authorization }, account.tokens.includes(authorization.slice(7)) ? 200 : 401),
);

async function signIn(client: TestPawl) {
  await setSecret(client, 'REFRESH', (account.refreshToken = `first-${randomUUID()}`));
  await setSecret(client, 'CLIENT', `client-${randomUUID()}`);
}
beforeEach(() => (Object.assign(account, { tokens: [], lifeSeconds: 3600, hold: undefined }), signIn(pawl)));

const REFRESHING = { refreshToken: 'env:REFRESH' };
const oauth2 = (more: object = {}) => ({
  type: 'oauth2',
  tokenUrl: `${issuer.url}/token`,
  clientId: 'app',
  clientSecret: 'env:CLIENT',
  ...more,
});
const shopWith = (auth: object, more: object = {}) =>
  shopAt('', { http: { baseUrl: shop.url, auth }, ...more });
const AGENT = python(`pawl.output([attempt("tool." + uses, {"id": 1}) for uses in pawl.params["calls"]])`);
const OK = { authorization: 'Bearer [masked]' };

async function agentWith(tools: Record<string, object>, client = pawl) {
  const agent = await granted(client, AGENT, { tools });
  const run = (...calls: string[]) => agent.run({ calls }, GATED_RUN);
  return { name: agent.name, run, call: async (...calls: string[]) => (await run(...calls)).output };
}
const sent = () => shop.seen.map(({ headers }) => headers.authorization);

it('sends a username and a password, and masks the pair', async () => {
  await setSecret(pawl, 'PASSWORD', 'pä:ss');
  shop.handle = ({ headers }, response) => sendJson(response, headers.authorization);
  const agent = await agentWith({
    shop: shopWith({ type: 'basic', username: 'me', password: 'env:PASSWORD' }),
  });
  expect(await agent.call('shop.order')).toEqual(['Basic [masked]']);
  expect(sent()).toEqual([`Basic ${Buffer.from('me:pä:ss').toString('base64')}`]);
});

describe('oauth2', () => {
  it('gets one token for many runs, masks it in any answer, and gets another for a new secret', async () => {
    const auth = oauth2({ scopes: ['write', 'read'], params: { audience: 'shop' }, clientAuth: 'body' });
    const agent = await agentWith({ shop: shopWith(auth), other: shopAt(issuer.url) });
    expect([await agent.call('shop.order', 'shop.note'), await agent.call('shop.order')]).toEqual([
      [OK, OK],
      [OK],
    ]);
    expect(issuer.seen.map(({ body }) => Object.fromEntries(new URLSearchParams(body)))).toEqual([
      {
        grant_type: 'client_credentials',
        scope: 'read write',
        audience: 'shop',
        client_id: 'app',
        client_secret: expect.stringMatching(/^client-/),
      },
    ]);
    await setSecret(pawl, 'CLIENT', 'another-secret');
    await agent.call('shop.order');
    expect(sent().at(-1)).toBe(`Bearer ${account.tokens[1]}`);
    issuer.handle = (_, response) => sendJson(response, account.tokens);
    expect(await agent.call('other.order')).toEqual([['[masked]', '[masked]']]);
  });

  it('replaces a token that is refused, and repeats only what may be repeated', async () => {
    const agent = await agentWith({ shop: shopWith(oauth2()) });
    await agent.call('shop.order');
    account.tokens = [];
    expect(await agent.call('shop.order')).toEqual([OK]);
    account.tokens = [];
    shop.seen = [];
    expect(await agent.call('shop.note', 'shop.note')).toEqual(['TOOL_ERROR', OK]);
    expect(shop.lines()).toEqual(['POST /notes', 'POST /notes']);
  });

  it('follows a rotating refresh token, which two tools share, and is not set back by the same first one', async () => {
    const first = account.refreshToken;
    account.lifeSeconds = 0.001;
    const agent = await agentWith({
      a: shopWith(oauth2(REFRESHING)),
      b: shopWith(oauth2({ ...REFRESHING, scopes: ['b'] })),
    });
    expect(await agent.call('a.order', 'b.order', 'a.order')).toEqual([OK, OK, OK]);
    await setSecret(pawl, 'REFRESH', first);
    expect(await agent.call('b.order')).toEqual([OK]);
    expect(account.tokens).toHaveLength(4);
    expect(issuer.seen[0]!.headers.authorization).toMatch(/^Basic /);
    const stored = JSON.stringify(await pawl.sql('select * from pawl.secrets'));
    expect([account.refreshToken, ...account.tokens].filter((token) => stored.includes(token))).toEqual([]);

    account.refreshToken = 'revoked';
    const { id, output } = await agent.run('a.note');
    expect(output).toEqual(['AUTH_FAILED']);
    expect((await journalOf(pawl, id))[1].detail.error.message).toMatch(
      /Spent: \[masked].*secrets set REFRESH/,
    );
    await signIn(pawl);
    expect(await agent.call('a.order')).toEqual([OK]);
  });

  it('knows that a side effect has not left when the answer to its request for a token is lost', async () => {
    const usual = issuer.handle;
    issuer.handle = (request, response) =>
      issuer.seen.length <= 3 ? response.destroy() : usual(request, response);
    const agent = await agentWith({ shop: shopWith(oauth2(), { retry: { maxAttempts: 2 } }) });
    expect(await agent.call('shop.note', 'shop.note')).toEqual(['UNREACHABLE', OK]);
    expect(shop.lines()).toEqual(['POST /notes']);
  });

  it('keeps the new refresh token when the run that asked for it is cancelled', async () => {
    const agent = await agentWith({ shop: shopWith(oauth2(REFRESHING)) });
    let release!: () => void;
    account.hold = new Promise<void>((resolve) => (release = resolve));
    const running = agent.run('shop.order');
    await until(() => issuer.seen.length === 1);
    const [{ id }] = await pawl.sql(`select id from pawl.agent_runs where finished_at is null`);
    await pawl.must('runCancel', { id });
    expect((await running).status).toBe('CANCELLED');
    release();
    expect(await agent.call('shop.order')).toEqual([OK]);
    expect(issuer.seen).toHaveLength(1);
  });

  it('waits for a worker that was killed in its turn, and then takes over', async () => {
    const agent = await agentWith({ shop: shopWith(oauth2(REFRESHING)) });
    const leaveTurn = (forMs: number) =>
      pawl
        .get(SecretsService)
        .revise('default', 'token:REFRESH', (_, now) =>
          JSON.stringify({ tokens: [], renewal: { id: 'killed', untilMs: now.getTime() + forMs } }),
        );
    await leaveTurn(600_000);
    const revise = vi.spyOn(pawl.get(SecretsService), 'revise');
    const calling = agent.call('shop.order');
    await until(() => revise.mock.calls.length > 2);
    revise.mockRestore();
    expect(issuer.seen).toEqual([]);
    await leaveTurn(-1);
    expect(await calling).toEqual([OK]);
  });

  it('is refreshed by one worker at a time, and outlives a restart, a change of key and a lost key', async () => {
    const [old, fresh, last] = ['o', 'f', 'l'].map((letter) => letter.repeat(32));
    const variables = (keys?: string, more = {}) => ({
      variables: { ...LOOPBACK.variables, PAWL_ENCRYPTION_KEYS: keys, PAWL_RUN_SLOTS: '2', ...more },
    });
    const own = await startPawl(variables(old));
    const other = await own.sibling();
    await signIn(own);
    const agent = await agentWith({ shop: shopWith(oauth2(REFRESHING)) }, own);
    const asking = [own, other].map((worker) => vi.spyOn(worker.get(SecretsService), 'revise'));
    account.hold = until(() => asking.every(({ mock }) => mock.calls.length > 0));
    expect(await Promise.all([1, 2, 3].map(() => agent.call('shop.order')))).toEqual([[OK], [OK], [OK]]);
    expect(issuer.seen).toHaveLength(1);

    await other.stop();
    await own.restart(variables(`${fresh},${old}`));
    await own.query('mutation { secretsRotate { rotated } }');
    await own.restart(variables(fresh));
    account.tokens = [];
    expect(await agent.call('shop.order')).toEqual([OK]);

    await own.restart(variables(last, { PAWL_LOST_KEY_IDS: own.get(Keyring).currentId }));
    await signIn(own);
    expect(await agent.call('shop.order')).toEqual([OK]);
  });
});

it("calls as a GitHub app's installation, with a token that is narrowed", async () => {
  const { publicKey, privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  await setSecret(pawl, 'APP_KEY', privateKey.export({ type: 'pkcs1', format: 'pem' }).toString());
  const usual = shop.handle;
  shop.handle = (request, response) => {
    if (!request.url.endsWith('/access_tokens')) return usual(request, response);
    account.tokens.push(`ghs_${randomUUID()}`);
    sendJson(response, { token: account.tokens.at(-1), expires_at: new Date(Date.now() + 3_600_000) }, 201);
  };
  const narrowed = { repositories: ['shop'], permissions: { issues: 'write' } };
  const auth = { type: 'githubApp', appId: 12, installationId: 34, privateKey: 'env:APP_KEY', ...narrowed };
  const agent = await agentWith({
    hub: shopWith(auth, { http: { baseUrl: `${shop.url}/api/v3/repos/acme`, auth } }),
    keyless: shopWith({ ...auth, privateKey: 'env:CLIENT' }),
  });
  expect(await agent.call('hub.order', 'hub.note', 'keyless.order')).toEqual([OK, OK, 'SECRET_INVALID']);
  expect(shop.seen).toHaveLength(3);
  expect(shop.seen[0]).toMatchObject({
    method: 'POST',
    url: '/api/v3/app/installations/34/access_tokens',
    json: narrowed,
  });
  const [header, claims = '', signature = ''] = sent()[0]!.slice(7).split('.');
  expect(
    verify('sha256', Buffer.from(`${header}.${claims}`), publicKey, Buffer.from(signature, 'base64url')),
  ).toBe(true);
  expect(JSON.parse(Buffer.from(claims, 'base64url').toString()).iss).toBe(12);
});
