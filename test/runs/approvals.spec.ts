import { codesOf } from '../support/client.js';
import {
  decide,
  GATED_RUN,
  grant,
  granted,
  journalOf,
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { jobsDone } from '../support/jobs.js';
import { saying, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const tools = () => ({ shop: shopAt(shop.url) });
const editable = {
  hitl: {
    descriptionPrefix: 'Money',
    interruptOn: { shop: { description: 'Check ${uses}', allowedDecisions: ['approve', 'edit', 'reject'] } },
  },
};

const REFUND = python('pawl.output(pawl.call("tool.shop.refund", {"amount": 40})["json"])');
const STORY = python(`
pawl.call("tool.shop.note", {"text": "before"})
pawl.call("tool.shop.refund", {"amount": 40})
pawl.output(["v1", attempt("tool.extra.anything"), attempt("tool.shop.note", {"text": "after"})])`);
const withExtra = () => ({ ...tools(), extra: { type: 'mock', safety: { trusted: true } } });

describe('a suspended run', () => {
  it('ends on its old version and authority after a wider apply, a deploy and a restart', async () => {
    const agent = await granted(pawl, STORY, { tools: tools() });
    const run = await agent.run({}, GATED_RUN);
    expect(run.pendingApprovals).toMatchObject([{ uses: 'tool.shop.refund', arguments: { amount: 40 } }]);
    expect(shop.lines()).toEqual(['POST /notes']);
    await jobsDone(pawl);

    await grant(pawl, agent.name, { tools: withExtra() });
    await agent.deploy(saying('v2'));
    await pawl.restart();
    expect(await resume(pawl, run)).toMatchObject({
      status: 'SUCCEEDED',
      output: ['v1', 'NOT_GRANTED', { json: { text: 'after' } }],
      version: { number: 1 },
      superseded: true,
    });
    expect(shop.seen.map(({ json }) => json)).toEqual([
      { text: 'before' },
      { amount: 40 },
      { text: 'after' },
    ]);
  });

  it('keeps its authority after a narrowing apply', async () => {
    const agent = await granted(pawl, STORY, { tools: withExtra() });
    const run = await agent.run({}, GATED_RUN);
    await grant(pawl, agent.name, {});
    await pawl.restart();
    expect((await resume(pawl, run)).output).toMatchObject([
      'v1',
      { uses: 'tool.extra.anything' },
      { url: '/notes' },
    ]);
    expect(shop.seen).toHaveLength(3);
    expect((await agent.run()).error.message).toContain('NOT_GRANTED');
  });

  it('loses what is revoked, for good, and still replays what it did before', async () => {
    const agent = await granted(pawl, STORY, { tools: withExtra() });
    const run = await agent.run({}, GATED_RUN);
    const targets = ['extra', 'tool.shop.note'];
    for (const target of targets) await pawl.must('toolRevoke', { target, reason: 'an incident' });
    expect(await pawl.query('{ revocations { nodes { target } } }')).toEqual({
      nodes: targets.toReversed().map((target) => ({ target })),
    });
    expect((await agent.run()).error.message).toContain('REVOKED');
    for (const target of targets) await pawl.must('toolRestore', { target });

    expect((await resume(pawl, run)).output).toEqual(['v1', 'REVOKED', 'REVOKED']);
    expect(shop.lines()).toEqual(['POST /notes', 'POST /refunds']);
    expect(await agent.run()).toMatchObject({ status: 'SUSPENDED' });
  });

  it('does not send an approved call that was revoked meanwhile', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools() });
    await pawl.must('toolRevoke', { target: 'shop' });
    await pawl.must('toolRestore', { target: 'shop' });
    expect((await resume(pawl, run)).error.message).toContain('REVOKED');
    expect(shop.seen).toEqual([]);
  });

  it('withdraws its approvals when it is cancelled', async () => {
    const { id, pendingApprovals } = await runGranted(pawl, REFUND, { tools: tools() });
    const { run } = await pawl.must('runCancel', { id }, 'run { status pendingApprovals { id } }');
    expect(run).toEqual({ status: 'CANCELLED', pendingApprovals: [] });
    expect(codesOf(await decide(pawl, pendingApprovals[0].id))).toEqual(['APPROVAL_CLOSED']);
    await until(async () => (await pawl.query('{ approvals(status: WITHDRAWN) { nodes { id } } }')).nodes[0]);
  });

  it('can be run again on what is current, on the record', async () => {
    const agent = await granted(pawl, REFUND, { tools: tools() });
    const old = await agent.run({ order: 7 });
    await agent.deploy(saying('v2'));
    const { run } = await pawl.must('runRepeat', { id: old.id }, 'run { id }');
    expect(await pawl.waitForRun(run.id)).toMatchObject({
      output: 'v2',
      params: { order: 7 },
      version: { number: 2 },
    });
    expect(await pawl.run(old.id)).toMatchObject({ status: 'CANCELLED' });
    expect(
      await pawl.query(`{ changes(subject: "run:${old.id}") { nodes { action detail } } }`),
    ).toMatchObject({
      nodes: [{ action: 'run.repeated', detail: { runId: run.id } }],
    });
  });
});

it('refuses to revoke a misspelt tool, and needs APPLY', async () => {
  await grant(pawl, 'nobody', { tools: tools() });
  const { userErrors } = await pawl.mutate('toolRevoke', { target: 'tool.shop.refnd' });
  expect(userErrors).toMatchObject([
    { code: 'TOOL_NOT_FOUND', message: expect.stringContaining('"refund"') },
  ]);
  expect(codesOf(await pawl.mutate('toolRestore', { target: 'shop' }))).toEqual(['NOT_REVOKED']);
  const deployer = await pawl.withScopes(['READ', 'RUN', 'DEPLOY', 'APPROVE']);
  await expect(deployer.mutate('toolRevoke', { target: 'shop' })).rejects.toThrow('FORBIDDEN');
});

describe('a decision', () => {
  it('needs a key with APPROVE in the same environment, and names that key', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools() });
    const [{ id }] = run.pendingApprovals;
    await expect(decide(await pawl.withScopes(['READ', 'RUN', 'DEPLOY', 'APPLY']), id)).rejects.toThrow(
      'FORBIDDEN',
    );
    await pawl.must('environmentCreate', { name: 'other' });
    expect(codesOf(await decide(await pawl.withScopes(['APPROVE'], 'other'), id))).toEqual([
      'APPROVAL_NOT_FOUND',
    ]);
    expect(await resume(await pawl.withScopes(['APPROVE']), run)).toMatchObject({ output: { amount: 40 } });
    const journal = await journalOf(pawl, run.id);
    expect(journal.map(({ type }) => type)).toEqual(['APPROVAL', 'DECISION', 'CALL', 'RESULT']);
    expect(journal[1].detail).toMatchObject({
      status: 'APPROVED',
      decidedBy: expect.stringContaining('test'),
    });
  });

  it('never opens a second gate, even for the same call again', async () => {
    const twice = python('for _ in range(2): pawl.call("tool.shop.refund", {"amount": 40})');
    const first = await runGranted(pawl, twice, { tools: tools() });
    const second = await resume(pawl, first);
    expect(codesOf(await decide(pawl, first.pendingApprovals[0].id))).toEqual(['APPROVAL_CLOSED']);
    expect(shop.seen).toHaveLength(1);
    expect(await resume(pawl, second)).toMatchObject({ status: 'SUCCEEDED', attempt: 3 });
    expect(new Set(shop.seen.map(({ headers }) => headers['idempotency-key'])).size).toBe(2);
  });

  it('belongs to one of several parallel calls', async () => {
    const both = node(
      "pawl.output(await Promise.all([1, 2].map((amount) => attempt('tool.shop.refund', { amount }))));",
    );
    let run = await runGranted(pawl, both, { tools: tools() });
    while (run.status === 'SUSPENDED') {
      const [{ id, arguments: args }] = run.pendingApprovals;
      await decide(pawl, id, args.amount === 2 ? 'APPROVE' : 'REJECT');
      run = await pawl.waitForRun(run.id, GATED_RUN);
    }
    expect(run.output).toMatchObject(['APPROVAL_REJECTED', { json: { amount: 2 } }]);
    expect(shop.seen).toHaveLength(1);
  });

  it('happens once when several people make it at the same time, on two servers', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools() });
    const other = await pawl.sibling();
    const answers = await Promise.all(
      [pawl, other, pawl, other].map((each) => decide(each, run.pendingApprovals[0].id)),
    );
    expect(answers.flatMap(codesOf)).toEqual(Array(3).fill('APPROVAL_CLOSED'));
    expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'SUCCEEDED', attempt: 2 });
    expect(shop.seen).toHaveLength(1);
  });

  it('can edit the arguments, which pass the evaluator again', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools(), policy: editable });
    const [{ id, description }] = run.pendingApprovals;
    expect(description).toBe('Money: Check tool.shop.refund');
    expect(codesOf(await decide(pawl, id, 'EDIT', { arguments: { amount: 500 } }))).toEqual([
      'ARGUMENTS_INVALID',
    ]);
    expect(codesOf(await decide(pawl, id, 'EDIT'))).toEqual(['INVALID_INPUT']);
    expect(codesOf(await decide(pawl, id, 'APPROVE', { arguments: { amount: 5 } }))).toEqual([
      'INVALID_INPUT',
    ]);
    expect(await resume(pawl, run, 'EDIT', { arguments: { amount: 25 } })).toMatchObject({
      output: { amount: 25 },
    });
    expect(shop.seen).toHaveLength(1);
  });

  it('is refused when the policy does not allow it, and a rejection fails the run', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools() });
    const edit = await decide(pawl, run.pendingApprovals[0].id, 'EDIT', { arguments: { amount: 1 } });
    expect(codesOf(edit)).toEqual(['DECISION_NOT_ALLOWED']);
    expect((await resume(pawl, run, 'REJECT', { comment: 'too late' })).error).toMatchObject({
      code: 'APPROVAL_REJECTED',
      message: expect.stringContaining('too late'),
    });
    expect(shop.seen).toEqual([]);
  });

  it('is a rejection when nobody makes it in time', async () => {
    const files = python('pawl.output(attempt("tool.shop.refund", {"amount": 40}))');
    const { id } = await runGranted(pawl, files, {
      tools: tools(),
      policy: { approvals: { timeoutSeconds: 1 } },
    });
    expect(await until(async () => (await pawl.run(id)).output)).toBe('APPROVAL_REJECTED');
    expect(shop.seen).toEqual([]);
  });

  it('is refused after its time, though no worker has expired it yet', async () => {
    const run = await runGranted(pawl, REFUND, { tools: tools() });
    await pawl.sql(`update pawl.waits set expires_at = now() - interval '1s' where run_id = $1`, [run.id]);
    expect(codesOf(await decide(pawl, run.pendingApprovals[0].id))).toEqual(['APPROVAL_CLOSED']);
  });
});

it('tells subscribers when an approval comes and goes', async () => {
  const updates = pawl.subscribe('subscription { pendingApprovals(first: 200) { nodes { run { id } } } }');
  const next = async () => (await updates.next()).value.nodes.map(({ run }: any) => run.id);
  await next();
  const run = await runGranted(pawl, REFUND, { tools: tools() });
  expect(await next()).toContain(run.id);
  await resume(pawl, run);
  expect(await next()).not.toContain(run.id);
  await updates.return(undefined);
});
