import { createHmac } from 'node:crypto';
import { cliOf } from '../support/cli.js';
import { codesOf } from '../support/client.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl();
const agent = 'idle';
beforeAll(() => pawl.deployed({ 'agent.py': '' }, agent));

const KINDS = [
  { set: 'scheduleSet', remove: 'triggerDelete', input: { agent, cron: '@yearly' } },
  { set: 'webhookSet', remove: 'triggerDelete', input: { agent } },
  {
    set: 'notifierSet',
    remove: 'notifierDelete',
    input: { url: 'http://127.0.0.1:1/', events: ['DEPLOY_WITHDRAWN'] },
  },
  { set: 'secretSet', remove: 'secretDelete', input: { value: 'a made-up value' } },
];

describe.each(KINDS)('$set', ({ set, remove, input }) => {
  const send = async (mutation: string, given: object) =>
    codesOf(await pawl.mutate(mutation, { name: set, ...given }));

  it('creates for one of several that race, and refuses the others', async () => {
    const codes = await Promise.all([1, 2, 3].map(() => send(set, { ...input, create: true })));
    expect(codes.flat()).toEqual(['NAME_TAKEN', 'NAME_TAKEN']);
  });

  it('neither changes nor deletes another of the same name, and brings none back', async () => {
    const expected =
      set === 'secretSet' ? { updatedAt: '2020-01-01T00:00:00.000Z' } : { id: 'an-earlier-one' };
    expect(await send(set, { ...input, expected })).toEqual(['EDIT_CONFLICT']);
    expect(await send(remove, { expected })).toEqual(['EDIT_CONFLICT']);
    expect(await send(set, { ...input, expected: { misspelt: 1 } })).toEqual(['INVALID_INPUT']);
    expect(await send(remove, { expected: {} })).toEqual([]);
    expect(await send(set, { ...input, expected: {} })).toEqual(['EDIT_CONFLICT']);
  });
});

it('replaces a secret that is as it was read', async () => {
  await pawl.must('secretSet', { name: 'READ_BACK', value: 'the first' });
  const [expected] = (await pawl.query('{ secrets { nodes { updatedAt } } }')).nodes;
  await pawl.must('secretSet', { name: 'READ_BACK', value: 'the second', expected });
});

it("ends a webhook's old signing secret, from the command line", async () => {
  const set = async (...options: string[]) =>
    (await cliOf(pawl).run(['webhooks', 'set', 'signed', '--json', ...options])).stdout;
  const { url, secret: old } = JSON.parse(await set('--create', '--agent', agent, '--signature', 'github'));
  expect(await set('--create', '--agent', agent)).toContain('NAME_TAKEN');
  const { secret } = JSON.parse(await set('--rotate-secret'));
  const statusWith = async (key: string) => {
    const signature = `sha256=${createHmac('sha256', key).update('{}').digest('hex')}`;
    const headers = { 'content-type': 'application/json', 'x-hub-signature-256': signature };
    return (await fetch(url, { method: 'POST', headers, body: '{}' })).status;
  };
  expect([await statusWith(old), await statusWith(secret)]).toEqual([401, 202]);
  expect(await set('--signature', 'stripe', '--rotate-secret')).toContain('INVALID_INPUT');
});

it("keeps the first of two edits of a notifier's hidden URL, beside an edit of its events", async () => {
  const set = (input: object) =>
    pawl.mutate('notifierSet', { name: 'moved', ...input }, 'notifier { urlSetAt }');
  const { notifier: expected } = await set({ url: 'http://127.0.0.1:1/old', events: ['DEPLOY_FAILED'] });
  await set({ events: ['DEPLOY_WITHDRAWN'] });
  const edits = await Promise.all(
    ['a', 'b'].map((path) => set({ url: `http://127.0.0.1:1/${path}`, expected })),
  );
  expect(edits.flatMap(codesOf)).toEqual(['EDIT_CONFLICT']);
});
