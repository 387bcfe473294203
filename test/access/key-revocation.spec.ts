import { runPawl } from '../support/cli.js';
import { Client, codesOf } from '../support/client.js';
import { LOOPBACK, useRecordingServer } from '../support/gateway.js';
import { ADMIN_KEY, usePawl } from '../support/pawl.js';
import { ECHO, firingsOf, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const receiver = useRecordingServer();
beforeAll(() => pawl.deployed({ 'agent.py': ECHO }, 'echo'));
afterEach(() => pawl.sql('truncate pawl.notifiers, pawl.triggers cascade'));

const SCHEDULE = { name: 'rare', agent: 'echo', cron: '0 0 29 2 *' };
const WEBHOOK = { name: 'hook', agent: 'echo' };

async function newKey() {
  const input = { environment: 'default', name: 'ci', scopes: ['READ', 'RUN', 'APPLY'] };
  const { key, apiKey } = await pawl.must('apiKeyCreate', input, 'key apiKey { id }');
  return Object.assign(new Client(pawl.url, key), {
    id: apiKey.id,
    revoke: () => pawl.must('apiKeyRevoke', apiKey),
  });
}
const deliver = async (path: string) => (await fetch(pawl.url + path, { method: 'POST' })).status;
const stateOf = async (field: string, more = '') =>
  (await pawl.query(`{ ${field} { nodes { paused ${more} } } }`)).nodes;

it('pauses a schedule that the key set, and tells the notifiers, until it is resumed', async () => {
  const key = await newKey();
  await key.must('scheduleSet', SCHEDULE);
  await pawl.must('notifierSet', { name: 'on-call', url: receiver.url });
  await key.revoke();
  expect(await stateOf('schedules', 'nextTimes')).toEqual([{ paused: true, nextTimes: [] }]);
  await makeDue(pawl, 'rare');
  expect((await until(() => receiver.seen[0])).json).toMatchObject({
    type: 'schedule.failed',
    data: { error: { code: 'KEY_REVOKED', message: expect.stringContaining('pawl schedules resume rare') } },
  });
  await pawl.must('triggerPause', { name: 'rare', paused: false });
  await makeDue(pawl, 'rare');
  await until(async () => (await firingsOf(pawl, 'schedules', 'rare'))[1]);
  expect(await firingsOf(pawl, 'schedules', 'rare')).toMatchObject([{ run: null }, { outcome: 'STARTED' }]);
});

it('pauses a webhook whose URL the key has seen, whoever made it or changed it since', async () => {
  const [maker, leaked] = [await newKey(), await newKey()];
  await maker.must('webhookSet', WEBHOOK);
  const { path } = await leaked.must('webhookSet', { name: 'hook', rotateUrl: true }, 'path');
  await maker.must('webhookSet', { name: 'hook', mapping: {} });
  expect(await deliver(path)).toBe(202);
  await leaked.revoke();
  expect(await deliver(path)).toBe(503);
  expect((await firingsOf(pawl, 'webhooks', 'hook'))[1].error.code).toBe('KEY_REVOKED');
});

it('sends nothing to a URL that the key set, until the URL is set again', async () => {
  const key = await newKey();
  await key.must('notifierSet', { name: 'out', url: `${receiver.url}/old` });
  await key.revoke();
  await pawl.must('notifierSet', { name: 'out', events: ['RUN_FAILED'] });
  await (await pawl.deployed({ 'agent.py': 'raise ValueError' })).run();
  const errors = async () => (await stateOf('notifiers', 'notifications { nodes { lastError } }'))[0];
  expect(await until(async () => (await errors()).notifications.nodes[0]?.lastError)).toContain('revoked');
  expect(codesOf(await pawl.mutate('notifierTest', { name: 'out' }))).toEqual(['KEY_REVOKED']);
  expect([await stateOf('notifiers'), receiver.seen]).toEqual([[{ paused: true }], []]);
  await pawl.must('notifierSet', { name: 'out', url: `${receiver.url}/new` });
  await pawl.must('notifierTest', { name: 'out' });
  expect(receiver.lines()).toContain('POST /new');
});

it('names what it pauses, and spares what another key has taken over', async () => {
  const [old, fresh] = [await newKey(), await newKey()];
  await old.must('scheduleSet', SCHEDULE);
  await old.must('notifierSet', { name: 'out', url: receiver.url });
  const { path } = await old.must('webhookSet', WEBHOOK, 'path');
  await fresh.must('triggerPause', { name: 'hook', paused: false });
  const env = { PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY };
  const { stdout } = await runPawl(['keys', 'revoke', old.id, '--yes'], { env });
  expect(stdout).toContain('Paused what it had set: notifier:out, schedule:rare.');
  expect(await deliver(path)).toBe(202);
  await fresh.revoke();
  expect(await deliver(path)).toBe(503);
});
