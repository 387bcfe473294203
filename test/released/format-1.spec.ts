// What the first release stored, opened by today's code. No change may make these tests ask for less.
import { createHmac } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { Webhook } from 'standardwebhooks';
import { Sandbox } from '../../src/sandbox/index.js';
import { AgentClient, Client } from '../support/client.js';
import { TestPawl } from '../support/pawl.js';
import { firingsOf } from '../support/triggers.js';
import { until } from '../support/until.js';
import { factsOf, restore } from './fixture.js';
import { World } from './world.js';

const facts = factsOf(1);
const world = new World();
const pawl = new TestPawl();

beforeAll(async () => {
  await world.open();
  await pawl.start(await restore(1));
}, 240_000);
afterAll(() => pawl.stop().finally(() => world.close()));

const REFUNDED = ['1.0.0', 'POST /refunds'];
const JOURNAL = 'journalFault journal(first: 200) { nodes { position type call uses body } }';
const RESULT = `status output costUsd logText error { code message } version { number } snapshot { digest } ${JOURNAL}`;

/** What has left since the restore with this run's name in it. */
const sentBy = (who: string) =>
  world.seen.filter(({ line, body }) => new RegExp(`who(=|":")${who}(?![\\w-])`).test(line + body));
const linesOf = (who: string) => sentBy(who).map(({ line }) => line);
const prompts = () => world.seen.filter(({ line }) => line.includes('/v1/'));

/** The run once it has ended: still bound as it was, and with a sound journal that begins as it did. */
async function ended(who: string) {
  const { id, version, snapshot, journal } = facts.runs[who];
  await until(async () => (await pawl.run(id, 'finishedAt')).finishedAt);
  const run = await pawl.run(id, RESULT);
  expect(run).toMatchObject({ version, snapshot, journalFault: null });
  expect(run.journal.nodes.slice(0, journal.nodes.length)).toEqual(journal.nodes);
  return run;
}

async function decided(who: string, decision = 'APPROVE') {
  const { pendingApprovals } = await pawl.run(facts.runs[who].id, 'pendingApprovals { id }');
  expect(pendingApprovals).toHaveLength(1);
  const approver = new Client(pawl.url, facts.keys.approver);
  await approver.must('approvalDecide', { id: pendingApprovals[0].id, decision });
  return ended(who);
}

describe('what was stored', () => {
  it('keeps its snapshot, its versions and their images', async () => {
    expect(await pawl.query('{ currentSnapshot { digest graph } }')).toEqual(facts.snapshot);
    const fields = 'agent { name } id number status legacy imageRef packages { name version }';
    for (const version of facts.versions.filter(({ status }: any) => status !== 'BUILDING')) {
      // The release did not list the single-file packages that a legacy version runs with.
      const packages = version.legacy ? [{ name: 'greeting', version: '1.0.0' }] : version.packages;
      expect(await pawl.query(`{ version(id: "${version.id}") { ${fields} } }`)).toEqual({
        ...version,
        packages,
      });
    }
  });

  it('reaches through its manifest what it always did', async () => {
    const { authority } = await pawl.query(
      '{ currentSnapshot { authority { nodes { name calls { uses effects needsApproval denial } } } } }',
    );
    expect(authority.nodes.find(({ name }: any) => name === 'single').calls).toEqual([
      { uses: 'tool.shop.note', effects: ['shop.write'], needsApproval: false, denial: null },
      { uses: 'tool.shop.order', effects: ['shop.read'], needsApproval: false, denial: null },
      { uses: 'tool.shop.refund', effects: ['shop.money'], needsApproval: true, denial: null },
    ]);
  });

  it('knows what each of its blobs is', async () => {
    const folder = join(import.meta.dirname, 'format-1', 'blobs');
    const isTar = (digest: string) =>
      readFileSync(join(folder, digest)).toString('latin1', 257, 262) === 'ustar';
    expect(await pawl.sql('select digest, kinds from pawl.blobs')).toEqual(
      expect.arrayContaining(
        readdirSync(folder).map((digest) => ({
          digest,
          kinds: [isTar(digest) ? 'IMAGE_PART' : 'PACKAGE_FILE'],
        })),
      ),
    );
  });

  it('keeps its finished runs', async () => {
    const logText = 'Before the approval\nAfter the approval\n';
    expect(await ended('finished')).toMatchObject({ status: 'SUCCEEDED', output: REFUNDED, logText });
    expect(await ended('failed')).toMatchObject({ status: 'FAILED', error: { code: 'AGENT_ERROR' } });
    expect(sentBy('finished')).toEqual([]);
  });

  it('keeps its keys, and can read its secrets', async () => {
    const secretsOf = (key: string) =>
      new Client(pawl.url, key).query('{ secrets { nodes { name readable } } }');
    const readable = (...names: string[]) => ({ nodes: names.map((name) => ({ name, readable: true })) });
    expect(await secretsOf(facts.keys.approver)).toEqual(readable('MODEL_KEY', 'SHOP_TOKEN'));
    expect(await secretsOf(facts.keys.staging)).toEqual(readable('STAGING_TOKEN'));
    await expect(secretsOf(facts.keys.revoked)).rejects.toThrow('UNAUTHENTICATED');
  });

  it('answers a repeated dispatch with its run', async () => {
    const again = { params: { who: 'finished' }, idempotencyKey: 'finished' };
    const { run } = await new AgentClient(pawl, 'packaged-py').dispatch(again, 'id');
    expect(run.id).toBe(facts.runs.finished.id);
  });
});

describe('work that was queued', () => {
  it('runs what had a job, and then the backlog in order, under the same limit', async () => {
    const times = [];
    for (const who of ['queued', 'backlog-1', 'backlog-2', 'backlog-3']) {
      expect(await ended(who)).toMatchObject({ status: 'SUCCEEDED', output: { who } });
      const { startedAt, finishedAt } = await pawl.run(facts.runs[who].id, 'startedAt finishedAt');
      times.push(startedAt, finishedAt);
    }
    expect(times).toEqual(times.toSorted());
    const { nodes } = await pawl.query('{ concurrencyLimits { nodes { agent maxRuns } } }');
    expect(nodes).toEqual([{ agent: 'echo', maxRuns: 1 }]);
  });

  it('resumes a run that had been approved', async () => {
    expect(await ended('decided')).toMatchObject({ error: null, output: REFUNDED });
    expect(linesOf('decided')).toEqual(['POST /refunds']);
  });

  it('builds and serves a version that had been saved, with packages from the mirror', async () => {
    const { id } = facts.versions.find(({ status }: any) => status === 'BUILDING');
    expect(await pawl.waitForBuild(id)).toMatchObject({ status: 'ACTIVE' });
    expect(await new AgentClient(pawl, 'late').run()).toMatchObject({ output: '2.0.0' });
  });

  it('rejects a call whose approval ran out meanwhile', async () => {
    expect(await ended('expiring')).toMatchObject({ error: { code: 'APPROVAL_REJECTED' } });
    expect(sentBy('expiring')).toEqual([]);
  });
});

describe('a suspended run', () => {
  beforeAll(() => pawl.must('singleFilePackagesSet', { runtime: 'PYTHON', specs: ['greeting==2.0.0'] }));

  it.each([
    ['packaged-py', REFUNDED],
    ['packaged-ts', REFUNDED],
    ['single-file', REFUNDED],
    ['adopted', REFUNDED],
    ['with-child', REFUNDED],
    ['with-single-file', '1.0.0'],
  ])('%s resumes, and sends only the approved call', async (who, output) => {
    expect(await decided(who)).toMatchObject({ error: null, output });
    expect(sentBy(who)).toMatchObject([
      { line: 'POST /refunds', headers: { authorization: 'Bearer the-token-of-the-shop' } },
    ]);
  });

  it.each([
    ['clock-py', ['About weather']],
    ['clock-ts', ['About weather']],
    ['two-clocks-py', ['About weather', 'About traffic']],
    ['two-clocks-ts', ['About weather', 'About traffic']],
  ])('%s, with the time in its prompts, gets the answers that it had', async (who, output) => {
    const asked = prompts().length;
    expect(await decided(who)).toMatchObject({ error: null, output, costUsd: facts.runs[who].costUsd });
    expect(sentBy(who).map(({ body }) => JSON.parse(body))).toEqual([{ who, amount: 5, why: output }]);
    expect(prompts()).toHaveLength(asked);
  });

  it.each(['requests-py', 'requests-ts'])('%s keeps its step and its calls by tool_url', async (who) => {
    const ticket = JSON.parse(facts.runs[who].journal.nodes.find(({ type }: any) => type === 'STEP').body);
    const did = [
      expect.stringMatching(/^GET \/orders\/7\?/),
      'POST /notes',
      'POST /notes',
      `POST /notes?who=${who}`,
      'POST /refunds',
    ];
    expect(await decided(who)).toMatchObject({ error: null, output: { ticket, did } });
    expect(sentBy(who)).toMatchObject([{ line: 'POST /refunds', body: expect.stringContaining(ticket) }]);
  });

  it("goes on with a workflow's model loop at the turn where it stopped", async () => {
    const asked = prompts().length;
    const run = await decided('with-loop');
    expect(run).toMatchObject({ error: null, output: 'Done after 2 calls', costUsd: expect.closeTo(0.03) });
    expect([...linesOf('with-loop'), ...linesOf('loop')]).toEqual(['POST /refunds']);
    expect(prompts().slice(asked)).toMatchObject([
      { headers: { authorization: 'Bearer the-key-of-the-model' } },
    ]);
  });

  it('can be rejected', async () => {
    expect(await decided('rejected', 'REJECT')).toMatchObject({ error: { code: 'APPROVAL_REJECTED' } });
    expect(sentBy('rejected')).toEqual([]);
  });

  it.each(['elsewhere-py', 'elsewhere-ts'])('%s resumes on another interpreter', async (who) => {
    vi.spyOn(pawl.get(Sandbox), 'identify').mockImplementation(async (runtime) => `upgraded-${runtime}`);
    expect(await decided(who)).toMatchObject({ error: null, output: REFUNDED });
    expect(linesOf(who)).toEqual(['POST /refunds']);
  });
});

describe('a trigger', () => {
  it('makes up for the time that its schedule missed', async () => {
    const firing = await until(async () => (await firingsOf(pawl, 'schedules', 'nightly'))[0]);
    expect(await pawl.waitForRun(firing.run.id)).toMatchObject({ output: { who: 'schedule' } });
  });

  it("checks a webhook's signature, and knows a delivery that it has had", async () => {
    const deliver = async (id: string, body: string, secret = facts.webhook.secret): Promise<any> => {
      const headers = {
        'content-type': 'application/json',
        'x-github-delivery': id,
        'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
      };
      return (await fetch(pawl.url + facts.webhook.path, { method: 'POST', headers, body })).json();
    };
    expect(await deliver('first', '{"id": 1}')).toMatchObject({ runId: facts.runs.delivered.id });
    expect(await deliver('second', '{"id": 2}', 'another secret')).toMatchObject({
      errors: [{ extensions: { code: 'BAD_SIGNATURE' } }],
    });
    const { runId } = await deliver('second', '{"id": 2}');
    expect(await pawl.waitForRun(runId)).toMatchObject({ output: { order: 2 } });
  });

  it('delivers the notification that was refused, signed with the same secret', async () => {
    const told = () => world.seen.filter(({ body }) => body.includes(facts.runs.failed.id));
    const { body, headers } = await until(() => told()[0]);
    expect(new Webhook(facts.notifierSecret).verify(body, headers)).toMatchObject({ type: 'run.failed' });
    expect(told()).toHaveLength(1);
  });
});

it('rolls back to a version that the release built', async () => {
  const agent = new AgentClient(pawl, 'packaged-py');
  expect(await agent.run()).toMatchObject({ output: 'v2' });
  expect(await agent.rollBack(1)).toMatchObject({ userErrors: [], version: { status: 'ACTIVE' } });
  expect(await agent.run({ who: 'anew' })).toMatchObject({ status: 'SUSPENDED', version: { number: 1 } });
  expect(linesOf('anew')).toEqual(['POST /notes']);
});
