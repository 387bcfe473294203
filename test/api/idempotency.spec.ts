import { randomUUID } from 'node:crypto';
import type { Client } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';

const pawl = usePawl();

const CREATE_KEY = `mutation ($name: String!) {
  apiKeyCreate(input: { environment: "default", name: $name, scopes: [READ] }) { key }
}`;

async function send(client: Client, idempotencyKey: string, query: string, variables = {}) {
  const response = await fetch(`${client.url}/graphql`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${client.key}`,
      'content-type': 'application/json',
      'idempotency-key': idempotencyKey,
    },
    body: JSON.stringify({ query, variables }),
  });
  const { data, errors } = (await response.json()) as any;
  return { status: response.status, data, code: errors?.[0].extensions.code };
}

const keysNamed = (name: string) => pawl.sql('select from pawl.api_keys where name = $1', [name]);

it('has one effect for requests that race on two servers, and gives each the first answer', async () => {
  const servers = [pawl, await pawl.sibling()];
  const ask = (index: number) => send(servers[index % 2]!, 'race', CREATE_KEY, { name: 'raced' });
  const answers = await Promise.all(Array.from({ length: 8 }, (_, index) => ask(index)));
  const again = await ask(1);

  expect(await keysNamed('raced')).toHaveLength(1);
  expect(again.data.apiKeyCreate.key).toMatch(/^pawl_/);
  for (const answer of answers)
    expect(answer).toEqual(answer.status === 200 ? again : { status: 409, code: 'OUTCOME_UNKNOWN' });
  const stored = await pawl.sql(`select encode(sealed_answer, 'escape') as text from pawl.receipts`);
  expect(JSON.stringify(stored)).not.toContain(again.data.apiKeyCreate.key);
});

it('refuses the same key for another request, and forgets it after a day', async () => {
  const key = randomUUID();
  await send(pawl, key, CREATE_KEY, { name: 'first' });
  expect(await send(pawl, key, CREATE_KEY, { name: 'second' })).toEqual({
    status: 409,
    code: 'IDEMPOTENCY_CONFLICT',
  });
  await pawl.sql(`update pawl.receipts set expires_at = expires_at - interval '1 day'`);
  expect(await send(pawl, key, CREATE_KEY, { name: 'second' })).toMatchObject({ status: 200 });
  expect(await keysNamed('second')).toHaveLength(1);
});

it('calls the outcome unknown, and does nothing, where the first request was never answered', async () => {
  await send(pawl, 'stopped', CREATE_KEY, { name: 'stopped' });
  await pawl.sql('update pawl.receipts set sealed_answer = null');
  expect(await send(pawl, 'stopped', CREATE_KEY, { name: 'stopped' })).toEqual({
    status: 409,
    code: 'OUTCOME_UNKNOWN',
  });
  expect(await keysNamed('stopped')).toHaveLength(1);
});

it("never gives one API key another's answer, and keeps no answer to a query", async () => {
  const reader = await pawl.withScopes(['READ']);
  await send(pawl, 'shared', CREATE_KEY, { name: 'private' });
  expect(await send(reader, 'shared', CREATE_KEY, { name: 'private' })).toMatchObject({
    data: null,
    code: 'FORBIDDEN',
  });

  const agents = async () => (await send(pawl, 'read', '{ agents { nodes { name } } }')).data.agents.nodes;
  expect(await agents()).toEqual([]);
  const { name } = await pawl.deployed(saying('one'));
  expect(await agents()).toEqual([{ name }]);
});
