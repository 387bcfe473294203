import { createClient } from 'graphql-ws';
import { WebSocket } from 'ws';
import { Client } from '../support/client.js';
import { ADMIN_KEY, usePawl } from '../support/pawl.js';

const pawl = usePawl();
const VIEWER = JSON.stringify({ query: '{ viewer { actor scopes } }' });

async function signIn(headers: Record<string, string>) {
  const response = await fetch(`${pawl.url}/session`, { method: 'POST', headers });
  const setCookie = response.headers.get('set-cookie') ?? '';
  const { proof } = (await response.json()) as { proof: string };
  const cookie = setCookie.split(';')[0]!;
  return { status: response.status, setCookie, cookie, proof, both: { cookie, 'x-pawl-session': proof } };
}

const bearer = (key = ADMIN_KEY) => ({ authorization: `Bearer ${key}` });

async function statusWith(headers: Record<string, string>, url = pawl.url) {
  const request = {
    method: 'POST',
    headers: { ...headers, 'content-type': 'application/json' },
    body: VIEWER,
  };
  return (await fetch(`${url}/graphql`, request)).status;
}

/** Follows a run as a browser would: the cookie goes with the handshake, and the rest in the first message. */
function follow(id: string, cookie: string, connectionParams: Record<string, string>) {
  class BrowserSocket extends WebSocket {
    constructor(url: string, protocol: string) {
      super(url, protocol, { headers: { cookie } });
    }
  }
  const url = `${pawl.url.replace('http', 'ws')}/graphql`;
  const client = createClient({ url, webSocketImpl: BrowserSocket, connectionParams, retryAttempts: 0 });
  return client.iterate({ query: `subscription { runUpdates(id: "${id}") { id } }` });
}

const sleeping: string[] = [];
afterEach(() => Promise.all(sleeping.splice(0).map((id) => pawl.mutate('runCancel', { id }))));

async function sleepingRun(): Promise<string> {
  const agent = await pawl.deployed({ 'agent.py': 'import time\ntime.sleep(100)\n' });
  const { id } = (await agent.dispatch()).run;
  sleeping.push(id);
  return id;
}

const drain = async (updates: AsyncIterable<unknown>) => {
  for await (const _ of updates);
};

const newKey = () =>
  pawl.must('apiKeyCreate', { environment: 'default', name: 'ui', scopes: ['READ'] }, 'key apiKey { id }');

it('trades a key for an HttpOnly, SameSite session that every server honours', async () => {
  const { setCookie, both } = await signIn(bearer());
  expect(setCookie).toMatch(/HttpOnly; SameSite=Strict/);
  expect(await statusWith(both, (await pawl.sibling()).url)).toBe(200);
  expect((await signIn({ ...bearer(), origin: 'https://pawl.test' })).setCookie).toContain('Secure');
  expect(await signIn(bearer('a-wrong-key'))).toMatchObject({ status: 401, setCookie: '' });
});

it('stores neither the key nor the token', async () => {
  const { proof } = await signIn(bearer());
  const rows = await pawl.sql(`select hash, encode(sealed_key, 'escape') as sealed from pawl.sessions`);
  expect(rows.length).toBeGreaterThan(0);
  expect(JSON.stringify(rows)).not.toMatch(new RegExp(`${ADMIN_KEY}|${proof}`));
});

it('refuses the cookie alone, which is all that another site can make a browser send', async () => {
  const { cookie, proof, both } = await signIn(bearer());
  expect(await statusWith({ cookie })).toBe(401);
  expect(await statusWith({ 'x-pawl-session': proof })).toBe(401);
  await expect(follow(await sleepingRun(), cookie, {}).next()).rejects.toMatchObject({ code: 4403 });
  await fetch(`${pawl.url}/session`, { method: 'DELETE', headers: { cookie } });
  expect(await statusWith(both)).toBe(200);
});

it('ends a session and its subscriptions at sign-out, on every server', async () => {
  const { cookie, proof, both } = await signIn(bearer());
  const updates = follow(await sleepingRun(), cookie, { 'x-pawl-session': proof });
  expect((await updates.next()).value).toHaveProperty('data.runUpdates.id');
  const response = await fetch(`${(await pawl.sibling()).url}/session`, { method: 'DELETE', headers: both });
  expect(response.headers.get('set-cookie')).toContain('1970');
  await expect(drain(updates)).rejects.toMatchObject({ code: 4403 });
  expect(await statusWith(both)).toBe(401);
});

it("ends a key's sessions and subscriptions when it is revoked, and no other's", async () => {
  const { key, apiKey } = await newKey();
  const { both } = await signIn(bearer(key));
  const id = await sleepingRun();
  const [revoked, kept] = [follow(id, '', bearer(key)), follow(id, '', bearer())];
  await Promise.all([revoked.next(), kept.next()]);
  await new Client((await pawl.sibling()).url, ADMIN_KEY).must('apiKeyRevoke', apiKey);
  await expect(drain(revoked)).rejects.toMatchObject({ code: 4403 });
  expect(await statusWith(both)).toBe(401);
  await pawl.must('runCancel', { id });
  await drain(kept);
});

it('ends a session when it expires, or when the admin key is replaced', async () => {
  const { both } = await signIn(bearer());
  const rotated = await pawl.sibling({ variables: { PAWL_ADMIN_KEY: 'the-next-admin-key' } });
  expect([await statusWith(both), await statusWith(both, rotated.url)]).toEqual([200, 401]);
  await pawl.sql(`update pawl.sessions set expires_at = now() - interval '1 second'`);
  expect(await statusWith(both)).toBe(401);
});

describe('a sign-in link', () => {
  const request = (headers: Record<string, string>) =>
    fetch(`${pawl.url}/session/link`, { method: 'POST', headers });
  const newLink = async () => ((await (await request(bearer())).json()) as any).path.split('#link=')[1];

  it('opens one session, however many ask at once', async () => {
    const token = await newLink();
    expect(await statusWith({ 'x-pawl-session': token })).toBe(401);
    const answers = await Promise.all([1, 2, 3].map(() => signIn({ 'x-pawl-link': token })));
    expect(answers.map(({ status }) => status).sort()).toEqual([201, 401, 401]);
  });

  it('expires', async () => {
    const token = await newLink();
    await pawl.sql(`update pawl.sessions set expires_at = now() - interval '1 second'`);
    expect((await signIn({ 'x-pawl-link': token })).status).toBe(401);
  });

  it('cannot be made by a session', async () => {
    expect((await request((await signIn(bearer())).both)).status).toBe(401);
  });
});
