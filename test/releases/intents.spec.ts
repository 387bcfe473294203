import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { saying, usePawl } from '../support/pawl.js';
import { FAILS_TO_BUILD, ScriptedBuilder } from '../support/scripted-builder.js';

const pawl = usePawl({ builder: new ScriptedBuilder() });

const CANARY = { canary: { percent: 10 } };
const act = (name: string, agent: AgentClient, input: object = {}) =>
  pawl.mutate(name, { agent: agent.name, ...input }, name === 'agentArchive' ? '' : 'warnings');
const thrice = async (send: () => Promise<unknown>) =>
  [...(await Promise.all([send(), send()])), await send()].map(succeeded);
const logged = async (agent: AgentClient, action: string) =>
  (await agent.read('history { nodes { action } }')).history.nodes.filter(
    (each: any) => each.action === action,
  );

describe('a change names what it expects to find', () => {
  it.each([
    ['rolled back', {}, (agent: AgentClient) => agent.rollBack(1), 'v2 has been undone'],
    [
      'staged and superseded',
      { activate: false },
      (agent: AgentClient) => agent.rollBack(1),
      'v2 has been undone',
    ],
    ['withdrawn', CANARY, (agent: AgentClient) => act('canaryWithdraw', agent), 'v2 has been withdrawn'],
  ])('refuses an edit of a version that was %s', async (_, options, undo, message) => {
    const agent = await pawl.deployed(saying('one'));
    succeeded(await agent.deploy(saying('bad'), options));
    expect(await agent.read('headVersion { number }')).toEqual({ headVersion: { number: 2 } });
    await agent.save(FAILS_TO_BUILD);
    succeeded(await undo(agent));
    expect(
      (await agent.deploy(saying('bad, with a comment'), { expectedVersion: 2 })).userErrors,
    ).toMatchObject([{ code: 'VERSION_CONFLICT', message: expect.stringContaining(message) }]);
    expect(await agent.read('headVersion { number }')).toEqual({ headVersion: { number: 1 } });
    succeeded(await agent.deploy(saying('good'), { expectedVersion: 1 }));
  });

  it('keeps the first of two single-file saves, also from a deploy', async () => {
    const agent = await pawl.createAgent();
    const legacy = agent.via(await pawl.sibling({ flag: false, worker: false }));
    await thrice(() => legacy.save('print(0)', { expectedCode: '' }));
    expect(await logged(agent, 'code.saved')).toHaveLength(1);
    const saves = await Promise.all(
      [1, 2].map((n) => legacy.save(`print(${n})`, { expectedCode: 'print(0)' })),
    );
    expect(saves.flatMap(codesOf)).toEqual(['VERSION_CONFLICT']);
    const { code } = await agent.read('code');
    expect(code).toBe(saves.find(({ agent }) => agent).agent.code);

    const deploy = (expectedCode: string) =>
      agent.deploy(saying('new'), { expectedVersion: 0, expectedCode });
    expect(codesOf(await deploy('print(0)'))).toEqual(['VERSION_CONFLICT']);
    // The failed save has adopted the file as v1, which is no change to it.
    await agent.save(FAILS_TO_BUILD);
    succeeded(await deploy(code));
  });

  it('keeps as a version the single file that a rollback replaces', async () => {
    const agent = await pawl.deployed(saying('one'));
    succeeded(await agent.via(await pawl.sibling({ flag: false, worker: false })).save('print("by hand")'));
    expect(codesOf(await agent.rollBack(1, { expectedVersion: 1 }))).toEqual(['VERSION_CONFLICT']);
    expect(await act('agentRollback', agent, { versionNumber: 1, expectedVersion: 0 })).toEqual({
      warnings: ['The single file that was serving is kept as v2.'],
      userErrors: [],
    });
    expect(await agent.statuses()).toEqual({ 1: 'ACTIVE', 2: 'SUPERSEDED' });
    succeeded(await agent.rollBack(2));
    expect(await agent.read('code')).toEqual({ code: 'print("by hand")' });
  });

  it('withdraws no canary but the named one', async () => {
    const agent = await pawl.deployed(saying('one'));
    for (const says of ['two', 'three']) await agent.deploy(saying(says), CANARY);
    expect(codesOf(await act('canaryWithdraw', agent, { versionNumber: 2 }))).toEqual(['NO_CANARY']);
    expect((await agent.statuses())[3]).toBe('CANARY');
  });

  it('ends nothing that a rollback or an archiving has not seen, and says what it ends', async () => {
    const agent = await pawl.deployed(saying('one'));
    for (const options of [{}, CANARY, { activate: false }]) await agent.deploy(saying('later'), options);
    expect(codesOf(await agent.rollBack(1, { expectedVersion: 3 }))).toEqual(['VERSION_CONFLICT']);
    expect(codesOf(await act('agentArchive', agent, { expectedVersion: 3 }))).toEqual(['VERSION_CONFLICT']);
    expect(await act('agentRollback', agent, { versionNumber: 1, expectedVersion: 4 })).toEqual({
      warnings: ['This has ended the canary of v3.', 'This has superseded what was staged or building: v4.'],
      userErrors: [],
    });
  });
});

describe('a change that is sent again has one effect', () => {
  it('saves one version for a key, and refuses the key for other files', async () => {
    const agent = await pawl.deployed(saying('one'));
    const options = { idempotencyKey: 'mine', expectedVersion: 1 };
    await thrice(() => agent.deploy(saying('two'), options));
    expect(codesOf(await agent.deploy(saying('other'), options))).toEqual(['IDEMPOTENCY_CONFLICT']);
    expect(await agent.statuses()).toEqual({ 1: 'SUPERSEDED', 2: 'ACTIVE' });
    expect(
      await agent.read(
        'a: savedVersion(idempotencyKey: "mine") { number } b: savedVersion(idempotencyKey: "no") { number }',
      ),
    ).toEqual({ a: { number: 2 }, b: null });
  });

  it('starts, withdraws, promotes and rolls back once', async () => {
    const agent = await pawl.deployed(saying('one'));
    for (const says of ['two', 'three']) await agent.deploy(saying(says), { activate: false });
    for (const [name, input, action] of [
      ['agentPromote', { versionNumber: 2, ...CANARY }, 'canary.started'],
      ['canaryWithdraw', { versionNumber: 2 }, 'canary.withdrawn'],
      ['agentPromote', { versionNumber: 3 }, 'version.promoted'],
      ['agentRollback', { versionNumber: 1 }, 'version.rolledBack'],
    ] as const) {
      await thrice(() => act(name, agent, input));
      expect(await logged(agent, action)).toHaveLength(1);
    }
    succeeded(await agent.rollBack(1, { expectedVersion: 3 }));
  });
});

it('knows what served before each version, and compares the first with nothing', async () => {
  const agent = await pawl.deployed(saying('one'));
  await agent.deploy(saying('two'));
  await agent.rollBack(1);
  await agent.save(FAILS_TO_BUILD);
  await agent.deploy(saying('four'));
  const { versions, diff } = await agent.read(
    'versions { nodes { predecessor { number } } } diff(from: 0, to: 1) { files { path change } }',
  );
  expect(versions.nodes.map(({ predecessor }: any) => predecessor?.number)).toEqual([1, 1, 1, undefined]);
  expect(diff.files).toEqual([{ path: 'agent.py', change: 'ADDED' }]);
});
