import { DispatchCheck } from '../../src/runs/index.js';
import { codesOf } from '../support/client.js';
import { usePawl } from '../support/pawl.js';
import { ECHO } from '../support/triggers.js';

const pawl = usePawl();
beforeAll(async () => {
  for (const name of ['echo', 'other']) await pawl.deployed({ 'agent.py': ECHO }, name);
});

/** Has the next edit of a trigger wait for this, between reading the trigger and saving it. */
const meanwhile = (work: () => Promise<unknown>) =>
  vi.spyOn(pawl.get(DispatchCheck), 'check').mockImplementationOnce(async () => void (await work()));

const read = async (list: string, name: string, fields: string) =>
  (await pawl.query(`{ ${list}(name: "${name}") { nodes { ${fields} } } }`)).nodes;

it('keeps the signature check and the target that a webhook got during another edit', async () => {
  const { path } = await pawl.must('webhookSet', { name: 'signed', agent: 'echo' }, 'path');
  meanwhile(() => pawl.must('webhookSet', { name: 'signed', signature: 'GITHUB', agent: 'other' }));
  await pawl.must('webhookSet', { name: 'signed', mapping: { n: 1 } });
  expect(await read('webhooks', 'signed', 'agent signature mapping')).toEqual([
    { agent: 'other', signature: 'GITHUB', mapping: { n: 1 } },
  ]);
  expect((await fetch(pawl.url + path, { method: 'POST', body: '{}' })).status).toBe(401);
});

it('makes one URL and one secret when two requests create the same webhook', async () => {
  const create = () =>
    pawl.must('webhookSet', { name: 'twice', agent: 'echo', signature: 'GITHUB' }, 'path secret');
  let first;
  meanwhile(async () => (first = await create()));
  expect(await create()).toMatchObject({ path: null, secret: null });
  expect(first).toMatchObject({ path: expect.any(String), secret: expect.any(String) });
});

it('keeps the times that a schedule got during another edit', async () => {
  await pawl.must('scheduleSet', { name: 'leap', agent: 'echo', cron: '0 0 29 2 *' });
  meanwhile(() => pawl.must('scheduleSet', { name: 'leap', cron: '30 6 29 2 *' }));
  await pawl.must('scheduleSet', { name: 'leap', timeZone: 'Asia/Tokyo' });
  const [{ nextTimes, ...schedule }] = await read('schedules', 'leap', 'cron timeZone nextTimes');
  expect(schedule).toEqual({ cron: '30 6 29 2 *', timeZone: 'Asia/Tokyo' });
  expect(await pawl.sql(`select due_at from pawl.triggers where name = 'leap'`)).toEqual([
    { dueAt: new Date(nextTimes[0]) },
  ]);
});

it('does not bring back a schedule that was deleted during an edit', async () => {
  await pawl.must('scheduleSet', { name: 'gone', agent: 'echo', cron: '0 0 29 2 *' });
  meanwhile(() => pawl.must('triggerDelete', { name: 'gone' }));
  expect(codesOf(await pawl.mutate('scheduleSet', { name: 'gone', timeZone: 'Asia/Tokyo' }))).toEqual([
    'INVALID_INPUT',
  ]);
  expect(await read('schedules', 'gone', 'name')).toEqual([]);
});

it('keeps both of two edits of a notifier', async () => {
  await pawl.must('notifierSet', { name: 'ops', url: 'http://127.0.0.1:1/a', events: ['DEPLOY_FAILED'] });
  const edits = [{ url: 'http://127.0.0.1:2/b' }, { events: ['DEPLOY_WITHDRAWN'] }];
  await Promise.all(edits.map((edit) => pawl.must('notifierSet', { name: 'ops', ...edit })));
  expect(await read('notifiers', 'ops', 'origin events')).toEqual([
    { origin: 'http://127.0.0.1:2', events: ['DEPLOY_WITHDRAWN'] },
  ]);
});
