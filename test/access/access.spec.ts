import { getIntrospectionQuery } from 'graphql';
import { Client, codesOf } from '../support/client.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';

const pawl = usePawl();
const ALL_SCOPES = ['READ', 'RUN', 'DEPLOY', 'APPLY', 'APPROVE'];

it('answers only the health check without a key', async () => {
  expect((await fetch(`${pawl.url}/healthz`)).status).toBe(200);
  for (const stranger of [new Client(pawl.url, undefined), new Client(pawl.url, 'wrong')]) {
    for (const query of ['{ flags { name } }', '{ __typename }', getIntrospectionQuery()]) {
      expect(await stranger.request(query)).toEqual({
        status: 401,
        errors: [expect.objectContaining({ extensions: { code: 'UNAUTHENTICATED' } })],
      });
    }
    await expect(stranger.subscribe('{ __typename }').next()).rejects.toMatchObject({ code: 4403 });
  }
  expect((await pawl.request(getIntrospectionQuery())).errors).toBeUndefined();
});

it('stores only the hash of a key, and refuses it once revoked', async () => {
  const { key, apiKey } = await pawl.must(
    'apiKeyCreate',
    { environment: 'default', name: 'ci', scopes: ['READ'] },
    'key apiKey { id }',
  );
  expect(
    JSON.stringify([
      await pawl.sql('select * from pawl.api_keys'),
      await pawl.sql('select * from pawl.changes'),
    ]),
  ).not.toContain(key);
  const client = new Client(pawl.url, key);
  expect(await client.query('{ viewer { scopes } }')).toEqual({ scopes: ['READ'] });
  await pawl.must('apiKeyRevoke', apiKey);
  await expect(client.query('{ viewer { scopes } }')).rejects.toThrow('UNAUTHENTICATED');
});

it('keeps code, runs and administration under separate scopes', async () => {
  const agent = await pawl.deployed(saying('one'));
  const [runner, deployer, everything] = await Promise.all(
    [['RUN'], ['DEPLOY'], ALL_SCOPES].map((scopes) => pawl.withScopes(scopes)),
  );
  expect(await agent.via(runner!).run()).toMatchObject({ output: 'one' });
  await expect(agent.via(runner!).save('')).rejects.toThrow('FORBIDDEN');
  await expect(agent.via(runner!).run({}, 'version { files { content } }')).rejects.toThrow('FORBIDDEN');
  await expect(agent.via(runner!).run({}, 'agent { code }')).rejects.toThrow('FORBIDDEN');
  await expect(agent.via(deployer!).dispatch()).rejects.toThrow('FORBIDDEN');
  await expect(everything!.setFlag(false)).rejects.toThrow('FORBIDDEN');
  await expect(everything!.withScopes(['READ'])).rejects.toThrow('FORBIDDEN');
  await expect(everything!.mutate('packageAllow', { runtime: 'NODE', specs: ['x'] })).rejects.toThrow(
    'FORBIDDEN',
  );
});

it("never shows one environment another's data", async () => {
  const agent = await pawl.deployed(saying('private'));
  const run = await agent.run({}, 'id version { id }');
  await pawl.must('environmentCreate', { name: 'other' });
  const outsider = await pawl.withScopes(ALL_SCOPES, 'other');
  expect(await agent.via(outsider).read('id')).toBeNull();
  expect(await outsider.run(run.id)).toBeNull();
  expect(await outsider.query(`{ version(id: "${run.version.id}") { id } }`)).toBeNull();
  expect(await outsider.query('{ runs { nodes { id } } }')).toEqual({ nodes: [] });
  expect(codesOf(await outsider.mutate('runCancel', { id: run.id }))).toEqual(['RUN_NOT_FOUND']);
  await expect(outsider.waitForRun(run.id)).rejects.toBeDefined();
  await expect(agent.via(outsider).dispatch({ environment: 'default' })).rejects.toThrow('FORBIDDEN');
  await outsider.createAgent('NODE', agent.name);
});

describe('a request past a limit is refused by name', () => {
  const nested = (depth: number): string =>
    depth === 0 ? 'id' : `activeVersion { agent { ${nested(depth - 1)} } }`;
  const COSTLY = '{ agents(first: 200) { nodes { runs(first: 200) { nodes { logText } } } } }';

  it('depth, cost and page size', async () => {
    await expect(pawl.query(`{ agent(name: "x") { ${nested(6)} } }`)).rejects.toThrow('limit of 12');
    await expect(pawl.query(COSTLY)).rejects.toThrow('LIMIT_EXCEEDED');
    const schemas = Array.from({ length: 300 }, (_, n) => `s${n}: __schema { types { fields { name } } }`);
    await expect(pawl.query(`{ ${schemas.join(' ')} }`)).rejects.toThrow('LIMIT_EXCEEDED');
    await expect(pawl.subscribe(COSTLY).next()).rejects.toThrow('LIMIT_EXCEEDED');
    await expect(pawl.query('{ agents(first: 201) { nodes { id } } }')).rejects.toThrow('LIMIT_EXCEEDED');
  });

  it('rate and size', async () => {
    const strict = await startPawl({
      worker: false,
      variables: { PAWL_RATE_LIMIT: '3', PAWL_MAX_REQUEST_MIB: '1' },
    });
    const other = await strict.withScopes(['READ']);
    expect(await strict.request('{ __typename }', { pad: 'x'.repeat(2 ** 20) })).toMatchObject({
      status: 413,
      errors: [{ extensions: { code: 'LIMIT_EXCEEDED' } }],
    });
    await strict.query('{ __typename }');
    expect(await strict.request('{ __typename }')).toMatchObject({
      status: 429,
      errors: [{ extensions: { code: 'RATE_LIMITED' } }],
    });
    expect(await other.query('{ __typename }')).toBe('Query');
  });
});

it('reports bad input as such', async () => {
  expect((await pawl.mutate('agentCreate', { name: 'a b', runtime: 'NODE' })).userErrors).toMatchObject([
    { code: 'INVALID_INPUT', field: 'name' },
  ]);
  await expect(pawl.mutate('agentCreate', { name: 'a', runtime: 'RUBY' })).rejects.toThrow('BAD_USER_INPUT');
  await expect(
    pawl.query('query ($e: String) { agents(environment: $e) { nodes { id } } }', { e: '\0' }),
  ).rejects.toThrow('INVALID_INPUT');
  expect(await pawl.run('not-an-id')).toBeNull();
});
