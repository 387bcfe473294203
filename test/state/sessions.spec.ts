import { codesOf, type AgentClient } from '../support/client.js';
import {
  GATED_RUN,
  granted,
  LOOPBACK,
  python,
  resume,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();

const send = async (agent: AgentClient, session: string, more: object = {}) =>
  (await agent.dispatch({ session, ...more })).run;

it('runs twenty turns that were sent at once in order, each with the memory of the last, across a deploy', async () => {
  const chat = (version: number) =>
    python(`# ${version}
turns = pawl.session.get("turns", [])
if not turns: pawl.call("tool.shop.refund", {"amount": 1})
pawl.session.set("turns", turns + [pawl.run.id])
pawl.output(turns)`);
  const agent = await granted(pawl, chat(1), { tools: { shop: shopAt(shop.url) } });
  const sendTen = () => Promise.all(Array.from({ length: 10 }, () => send(agent, 'one')));
  await sendTen();
  await agent.deploy(chat(2));
  await sendTen();
  const list = async (selection: string) =>
    (
      await pawl.query(
        `{ runs(agent: "${agent.name}", session: "one", first: 20) { nodes { ${selection} } } }`,
      )
    ).nodes.reverse();
  const ids = (await list('id')).map(({ id }: any) => id);

  // The first holds up its own session while it waits, and no other.
  const first = await pawl.waitForRun(ids[0], GATED_RUN);
  expect(await send(agent, 'two', { wait: true })).toMatchObject({ status: 'SUSPENDED' });
  expect((await list('status waitsForSession')).slice(1)).toEqual(
    Array(19).fill({ status: 'QUEUED', waitsForSession: true }),
  );
  await resume(pawl, first);
  await pawl.waitForRun(ids[19]);
  expect(await list('output version { number }')).toEqual(
    ids.map((_: string, n: number) => ({ output: ids.slice(0, n), version: { number: n < 10 ? 1 : 2 } })),
  );
});

it('goes on after a turn that fails or is cancelled, and keeps the session in a rerun', async () => {
  const code =
    'if pawl.params.get("wait"): pawl.call("tool.shop.refund", {"amount": 1})\nassert not pawl.params.get("fail")\npawl.output(pawl.session.update("n", lambda n: n + 1, 0))';
  const agent = await granted(pawl, python(code), { tools: { shop: shopAt(shop.url) } });
  const head = await send(agent, 's', { params: { wait: true }, wait: true });
  const [dropped, , last] = [
    await send(agent, 's'),
    await send(agent, 's', { params: { fail: true } }),
    await send(agent, 's'),
  ];
  await pawl.must('runCancel', { id: dropped.id });
  await pawl.must('runCancel', { id: head.id });
  expect(await pawl.waitForRun(last.id)).toMatchObject({ output: 1 });
  const { run } = await pawl.must('runRepeat', { id: last.id }, 'run { id }');
  expect(await pawl.waitForRun(run.id)).toMatchObject({ output: 2 });
});

it('refuses a bad name, and a key that is used again for another session', async () => {
  const agent = await pawl.deployed(python(''));
  for (const session of ['', 'a\0', 's'.repeat(201)])
    expect(codesOf(await agent.dispatch({ session }))).toEqual(['INVALID_INPUT']);
  const { id } = await send(agent, 'a', { idempotencyKey: 'k' });
  expect(await send(agent, 'a', { idempotencyKey: 'k' })).toMatchObject({ id });
  expect(codesOf(await agent.dispatch({ session: 'b', idempotencyKey: 'k' }))).toEqual([
    'IDEMPOTENCY_CONFLICT',
  ]);
});

describe('during a canary', () => {
  it('keeps each session on one side, before and after the trial has places', async () => {
    const gated = (version: number) => python(`# ${version}\npawl.call("tool.shop.refund", {"amount": 1})`);
    const agent = await granted(pawl, gated(1), { tools: { shop: shopAt(shop.url) } });
    await agent.deploy(gated(2), { canary: { percent: 99, minRuns: 1000 } });
    const versionsOf = async (session: string) =>
      new Set(
        (await Promise.all(Array.from({ length: 7 }, () => send(agent, session)))).map(
          ({ version }) => version.number,
        ),
      );
    let early = 'a';
    while ((await send(agent, early)).version.number !== 2) early += 'a';
    expect(await versionsOf(early)).toEqual(new Set([2]));
    expect(await versionsOf('late')).toEqual(new Set([1]));
    await pawl.sql('update pawl.agents set canary_slots = null where name = $1', [agent.name]);
    expect(await versionsOf('late')).toEqual(new Set([1]));

    await pawl.must('canaryWithdraw', { agent: agent.name });
    expect(await versionsOf(early)).toEqual(new Set([1]));
  });

  it.each([
    ['writes', 'pawl.state.set("n", "seven")'],
    ['deletes', 'pawl.state.delete("n")'],
  ])('withdraws a candidate that succeeds, but %s what makes the active version fail', async (_, spoil) => {
    const agent = await pawl.deployed(
      python('pawl.state.set("n", pawl.params.get("n") or pawl.state.get("n") + 1)'),
    );
    await Promise.all(Array.from({ length: 6 }, () => agent.run({ n: 1 })));
    await agent.deploy(python(spoil), { canary: { percent: 99, minRuns: 1000 } });
    while ((await agent.run()).version.number !== 2);
    for (let n = 0; n < 5; n++)
      expect((await agent.dispatch({ versionNumber: 1, wait: true })).run).toMatchObject({
        error: { code: 'AGENT_ERROR' },
      });
    await until(async () => (await agent.statuses())[2] !== 'CANARY');
    expect(await agent.statuses()).toMatchObject({ 1: 'ACTIVE' });
  });
});
