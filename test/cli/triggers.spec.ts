import { join } from 'node:path';
import { cliOf, ROOT } from '../support/cli.js';
import { folderOf, SAVED_AS } from '../support/folders.js';
import { LOOPBACK, useRecordingServer } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { ECHO, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const receiver = useRecordingServer();
const { run, json } = cliOf(pawl);

beforeAll(() => pawl.deployed({ 'agent.py': ECHO }, 'echo'));

it('sets a schedule, shows its times in its zone, and keeps its params through an edit', async () => {
  const set = ['schedules', 'set', 'leap'];
  const { stdout } = await run([
    ...set,
    '--agent',
    'echo',
    '--cron',
    '30 9 29 2 *',
    '--time-zone',
    'Asia/Tokyo',
    '-p',
    'a=1',
  ]);
  expect(stdout).toMatch(/in Asia\/Tokyo:\n {2}\w{3} \d{4}-02-29 09:30\n/);
  expect(await json(...set, '--cron', '@yearly')).toMatchObject({
    params: { a: '1' },
    timeZone: 'Asia/Tokyo',
  });
  await makeDue(pawl, 'leap');
  expect(await until(async () => (await json('schedules', 'history', 'leap'))[0])).toMatchObject({
    outcome: 'STARTED',
  });
  await run(['schedules', 'pause', 'leap']);
  expect((await run(['schedules', 'list'])).stdout).toMatch(
    /leap +echo +@yearly +Asia\/Tokyo +paused .* started/,
  );
  await run(['schedules', 'delete', 'leap', '--yes']);
  expect(await json('schedules', 'list')).toEqual([]);
});

it('sets a webhook from a file as Windows saves it, and prints a URL that works', async () => {
  const folder = folderOf({ 'mapping.json': SAVED_AS['UTF-16 with CRLF']('{\n"who": "${body.user}"\n}\n') });
  const set = ['webhooks', 'set', 'greet'];
  const { url } = await json(...set, '--agent', 'echo', '--mapping', `@${join(folder, 'mapping.json')}`);
  const send = () => fetch(url, { method: 'POST', body: '{"user": "Zoë"}' });
  await run([...set, '--signature', 'github', '--own-secret'], { input: 'the secret of the sender\n' });
  expect((await send()).status).toBe(401);
  await run([...set, '--signature', 'none']);
  const { runId }: any = await (await send()).json();
  expect((await pawl.run(runId)).params).toEqual({ who: 'Zoë' });
  expect((await run(['webhooks', 'history', 'greet'])).stdout).toMatch(
    /started .*\n.*failed .*BAD_SIGNATURE/,
  );
});

it('sets a notifier whose URL comes from stdin, and tests it', async () => {
  const set = ['notifiers', 'set', 'chat', '-', '--events', 'run.failed, APPROVAL_NEEDED'];
  expect((await run(set, { input: `${receiver.url}/secret\n` })).stdout).toContain('whsec_');
  expect(await run(['notifiers', 'test', 'chat'])).toMatchObject({ code: 0 });
  expect(receiver.lines()).toEqual(['POST /secret']);
  expect(await json('notifiers', 'list')).toEqual([
    {
      name: 'chat',
      origin: receiver.url,
      events: ['RUN_FAILED', 'APPROVAL_NEEDED'],
      format: 'STANDARD',
      paused: false,
      lastNotification: { lastError: null },
    },
  ]);
  expect(await json('notifiers', 'history', 'chat')).toMatchObject([{ event: 'NOTIFIER_TEST' }]);
});

it('sets what is particular to a chat, a signal and a limited key', async () => {
  const set = ['webhooks', 'set', 'paid'];
  const { stdout } = await run([
    ...set,
    '--agent',
    'echo',
    '--signature',
    'stripe',
    '--signal',
    'paid',
    '--run-id',
    '${body.run}',
  ]);
  expect(stdout).toContain('pawl webhooks set paid --own-secret');
  expect(
    await json(...set, '--signal', 'none', '--run-id', 'none', '--session', '${body.customer}'),
  ).toMatchObject({ signature: 'STRIPE', signal: null, session: '${body.customer}' });
  expect(
    await json('notifiers', 'set', 'team', receiver.url, '--format', 'teams', '--events', 'question.asked'),
  ).toMatchObject({ format: 'TEAMS', events: ['QUESTION_ASKED'] });
  expect(
    await json('keys', 'create', 'site', '--scopes', 'run', '--agents', 'echo, b', '--agents', 'c'),
  ).toMatchObject({ agents: ['echo', 'b', 'c'], workflows: [] });
});

it('deploys, applies and lists the example workflow', async () => {
  const example = join(ROOT, 'examples', 'triage-workflow');
  expect(await run(['deploy', join(example, 'router')])).toMatchObject({ code: 0 });
  expect(await run(['apply', example, '--accept-risks'])).toMatchObject({ code: 0 });
  expect((await run(['workflows'])).stdout).toMatch(/triage +judge > route > page/);
});
