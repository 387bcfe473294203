import { randomUUID } from 'node:crypto';
import { text } from 'node:stream/consumers';
import { Webhook } from 'standardwebhooks';
import { codesOf } from '../support/client.js';
import { useHttpServer } from '../support/http.js';
import { jobsDone } from '../support/jobs.js';
import { saying, startPawl, usePawl, type TestPawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { ECHO, hurry, makeDue } from '../support/triggers.js';
import { until } from '../support/until.js';
import { decideAndWait, runWorkflow } from '../support/workflows.js';

const CRASH = { 'agent.py': 'raise ValueError("no")' };
const received: { path: string; headers: any; body: string }[] = [];
/** What each path answers next. After that it is 204, and 0 is no answer at all. */
const statuses = new Map<string, number[]>();

const receiver = useHttpServer(async (request, response) => {
  received.push({ path: request.url!, headers: request.headers, body: await text(request) });
  const status = statuses.get(request.url!)?.shift() ?? 204;
  if (status > 0) response.writeHead(status, { location: '/elsewhere' }).end();
});
const pawl = usePawl(() => ({ variables: { PAWL_EGRESS_ALLOW: `127.0.0.1:${receiver.port}` } }));

afterEach(() => pawl.sql('delete from pawl.notifiers'));

async function notifier(events?: string[], answers: number[] = [], server: TestPawl = pawl) {
  const name = randomUUID();
  const path = `/secret-${randomUUID()}`;
  statuses.set(path, answers);
  const { secret } = await server.must('notifierSet', { name, url: receiver.url + path, events }, 'secret');
  const requests = () => received.filter((each) => each.path === path);
  const messages = (): any[] =>
    requests().map(({ body, headers }) => new Webhook(secret).verify(body, headers));
  const history = async (): Promise<any[]> => {
    const selection = 'notifications { nodes { id event status attempts lastError } }';
    const { nodes } = await server.query(`{ notifiers(name: "${name}") { nodes { ${selection} } } }`);
    return nodes[0].notifications.nodes;
  };
  const settled = (status: string) =>
    until(async () => {
      await hurry(server, 'notify');
      return (await history()).find((each) => each.status === status && each.event !== 'NOTIFIER_TEST');
    });
  return {
    name,
    path,
    secret,
    requests,
    messages,
    history,
    settled,
    first: () => until(() => messages()[0]),
  };
}

describe('a notifier is told, with a valid signature,', () => {
  it('of a failed run, and of no other run', async () => {
    const [told, deaf] = [await notifier(), await notifier(['DEPLOY_FAILED'])];
    await (await pawl.deployed(saying('fine'))).run();
    const agent = await pawl.deployed(CRASH);
    const run = await agent.run({ private: 'a-private-param' });
    await told.settled('DELIVERED');
    expect(told.messages()).toEqual([
      {
        type: 'run.failed',
        url: `${pawl.url}/dashboard/default/runs/${run.id}`,
        timestamp: expect.any(String),
        text: `A run of ${agent.name} failed: AGENT_ERROR.`,
        data: { environment: 'default', runId: run.id, agent: agent.name, workflow: null, error: run.error },
      },
    ]);
    expect(await deaf.history()).toEqual([]);
  });

  it('of an approval that is needed, without its arguments, and once of a workflow that fails', async () => {
    const told = await notifier();
    const code = await pawl.deployed(CRASH);
    const steps = [
      { id: 'pay', uses: 'tool.bank.default', with: { iban: 'private' } },
      { id: 'crash', agent: code.name },
    ];
    await applyProject(
      pawl,
      projectOf({
        tools: { bank: { type: 'mock' } },
        agents: { [code.name]: {} },
        workflows: { pay: { steps } },
      }),
    );
    const run = await runWorkflow(pawl, 'pay');
    const about = { environment: 'default', runId: run.id, agent: null, workflow: 'pay' };
    const approval = { approvalId: run.pendingApprovals[0].id, uses: 'tool.bank.default', expiresAt: null };
    expect(await told.first()).toEqual(
      expect.objectContaining({ type: 'approval.needed', data: { ...about, ...approval } }),
    );

    await decideAndWait(pawl, run);
    await jobsDone(pawl);
    expect(told.messages().slice(1)).toMatchObject([{ type: 'run.failed', data: about }]);
  });

  it('of a failed deploy', async () => {
    const told = await notifier();
    const agent = await pawl.deployed(saying('fine'));
    await agent.deploy({ 'agent.py': 'def (' });
    expect(await told.first()).toMatchObject({
      type: 'deploy.failed',
      data: { agent: agent.name, version: 2, stage: 'BUILD', errors: [{ code: 'SYNTAX_ERROR' }] },
    });
  });

  it('of a withdrawn canary', async () => {
    const told = await notifier(['DEPLOY_WITHDRAWN']);
    const agent = await pawl.deployed(saying('fine'));
    await agent.deploy(CRASH, { canary: { percent: 99 } });
    await until(async () => (await agent.run()) && told.requests().length > 0);
    expect(await told.first()).toMatchObject({
      type: 'deploy.withdrawn',
      data: { agent: agent.name, version: 2, reason: expect.any(String) },
    });
  });

  it('of a schedule that could not start its run', async () => {
    const told = await notifier();
    const agent = await pawl.deployed({ 'agent.py': ECHO });
    await pawl.must('scheduleSet', { name: 'stale', agent: agent.name, cron: '@yearly', params: { old: 1 } });
    await agent.deploy({ 'agent.py': `PARAMS = []\n${ECHO}` });
    await makeDue(pawl, 'stale');
    expect(await told.first()).toMatchObject({
      type: 'schedule.failed',
      data: { schedule: 'stale', error: { message: expect.stringContaining('old') } },
    });
  });
});

describe('sending', () => {
  it('is tried again under one id, and follows no redirect', async () => {
    const told = await notifier(undefined, [500, 302]);
    await (await pawl.deployed(CRASH)).run();
    const { id, ...result } = await told.settled('DELIVERED');
    expect(result).toMatchObject({ attempts: 3, lastError: null });
    expect(told.requests().map(({ headers }) => headers['webhook-id'])).toEqual([id, id, id]);
    expect(received.filter(({ path }) => path === '/elsewhere')).toEqual([]);
  });

  it('is given up in the end, and says why', async () => {
    const told = await notifier(undefined, Array(20).fill(503));
    await (await pawl.deployed(CRASH)).run();
    expect(await told.settled('FAILED')).toMatchObject({
      attempts: 9,
      lastError: `${receiver.url} answered 503.`,
    });
    expect(told.requests()).toHaveLength(9);
  });

  it('obeys the egress rule, and has a time limit', async () => {
    const server = await startPawl({ variables: { PAWL_NOTIFICATION_TIMEOUT_SECONDS: '1' } });
    const told = await notifier(undefined, [0], server);
    expect(codesOf(await server.mutate('notifierTest', { name: told.name }))).toEqual(['EGRESS_DENIED']);
    await (await server.deployed(CRASH)).run();
    expect(await told.settled('FAILED')).toMatchObject({
      lastError: expect.stringContaining('PAWL_EGRESS_ALLOW'),
    });
    expect(told.requests()).toEqual([]);

    await server.restart({
      variables: { PAWL_NOTIFICATION_TIMEOUT_SECONDS: '1', PAWL_EGRESS_ALLOW: '127.0.0.1' },
    });
    expect(codesOf(await server.mutate('notifierTest', { name: told.name }))).toEqual(['TIMEOUT']);
  });
});

describe('setting a notifier', () => {
  it('keeps its URL and secret out of every table, and can rotate the secret', async () => {
    const told = await notifier();
    const { secret } = await pawl.must('notifierSet', { name: told.name, rotateSecret: true }, 'secret');
    await pawl.must('notifierTest', { name: told.name });
    const [{ body, headers }] = told.requests() as [any];
    expect(new Webhook(secret).verify(body, headers)).toMatchObject({ type: 'notifier.test' });
    expect(told.messages).toThrow('No matching signature');

    const [{ tables }] = await pawl.sql(`select schema_to_xml('pawl', true, false, '')::text as tables`);
    expect(tables).toContain(told.name);
    for (const hidden of [told.path, secret.slice(6)]) expect(tables).not.toContain(hidden);
    await pawl.must('notifierDelete', { name: told.name });
    expect(codesOf(await pawl.mutate('notifierTest', { name: told.name }))).toEqual(['NOTIFIER_NOT_FOUND']);
  });

  it.each([
    [{ url: 'example.com/hook' }, 'BAD_URL'],
    [{ url: 'ftp://example.com/' }, 'BAD_URL'],
    [{ url: 'https://user:password@example.com/' }, 'BAD_URL'],
    [{ url: 'https://example.com/', events: [] }, 'INVALID_INPUT'],
    [{}, 'INVALID_INPUT'],
  ])('refuses %j', async (input, code) => {
    expect(codesOf(await pawl.mutate('notifierSet', { name: 'bad', ...input }))).toEqual([code]);
    expect(await pawl.query('{ notifiers { nodes { id } } }')).toEqual({ nodes: [] });
  });

  it.each([[['READ', 'RUN', 'DEPLOY', 'APPROVE']], [['APPLY']]])('is forbidden to %j', async (scopes) => {
    const client = await pawl.withScopes(scopes);
    await expect(client.mutate('notifierSet', { name: 'a', url: receiver.url })).rejects.toThrow('FORBIDDEN');
  });
});
