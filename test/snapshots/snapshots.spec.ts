import {
  ArtifactStore,
  build,
  COMPILER_VERSION,
  hydrateGraph,
  loadProject,
  persist,
  SnapshotsService,
} from '../../src/index.js';
import { Database } from '../../src/platform/database/index.js';
import { removeSnapshot } from '../../src/snapshots/index.js';
import { codesOf, succeeded } from '../support/client.js';
import { saying, usePawl, type TestPawl } from '../support/pawl.js';
import { applyProject, PLAN, projectOf, sendProject, setSecret } from '../support/project.js';

const PINNED = 'id status output error { code message } superseded snapshot { digest }';
const ECHO = { 'agent.py': 'import pawl\npawl.output(pawl.params)\n' };

const budgetOf = (maxTotalCostUsd: number) =>
  projectOf({
    agents: { worker: { policy: 'main' } },
    policies: { main: { execution: { maxTotalCostUsd } } },
  });

const rowCounts = async (pawl: TestPawl) =>
  pawl.sql(
    `select (select count(*) from pawl.artifacts) as artifacts, (select count(*) from pawl.snapshots) as snapshots,
            (select count(*) from pawl.changes) as changes, (select array_agg(digest order by digest) from pawl.current_snapshots) as current`,
  );

describe('an environment', () => {
  const pawl = usePawl();
  let count = 0;
  /** Each test has an environment of its own, and a key with every scope in it. */
  const fresh = async () => {
    const name = `env${++count}`;
    await pawl.must('environmentCreate', { name });
    return Object.assign(await pawl.withScopes(['READ', 'RUN', 'DEPLOY', 'APPLY'], name), { name });
  };
  const currentOf = async (client: Awaited<ReturnType<typeof fresh>>) =>
    (await client.query('{ currentSnapshot { digest } }'))?.digest ?? null;

  it('is left on A after A, B and A, and a run from A is then no longer superseded', async () => {
    const client = await fresh();
    const agent = await client.deployed(saying('hi'), 'worker');
    const early = await agent.run({}, PINNED);
    expect(early).toMatchObject({ snapshot: null, superseded: false });
    const a = await applyProject(client, budgetOf(1));
    const run = await agent.run({}, PINNED);
    expect(run).toMatchObject({ status: 'SUCCEEDED', snapshot: { digest: a.digest }, superseded: false });
    const b = await applyProject(client, budgetOf(2));
    expect(await client.run(run.id, PINNED)).toMatchObject({
      snapshot: { digest: a.digest },
      superseded: true,
    });
    expect((await agent.run({}, PINNED)).snapshot.digest).toBe(b.digest);
    await applyProject(client, budgetOf(1));
    expect(await currentOf(client)).toBe(a.digest);
    expect((await client.run(run.id, PINNED)).superseded).toBe(false);
    const history = await client.query(
      '{ snapshotHistory { nodes { digest previousDigest actor highRisks } } }',
    );
    expect(history.nodes).toEqual([
      { digest: a.digest, previousDigest: b.digest, actor: expect.stringContaining('test'), highRisks: 0 },
      { digest: b.digest, previousDigest: a.digest, actor: expect.stringContaining('test'), highRisks: 1 },
      { digest: a.digest, previousDigest: null, actor: expect.stringContaining('test'), highRisks: 1 },
    ]);
  });

  it('gains no row from a second persist or a second apply', async () => {
    const client = await fresh();
    const { digest } = await applyProject(client, budgetOf(1));
    const before = await rowCounts(pawl);
    const built = build(loadProject(budgetOf(1)).graph, client.name, COMPILER_VERSION);
    expect(await persist(new ArtifactStore(pawl.get(Database)), built)).toBe(digest);
    expect(succeeded(await sendProject(client, 'snapshotApply', budgetOf(1)))).toMatchObject({
      digest,
      risks: [],
    });
    expect(await rowCounts(pawl)).toEqual(before);
  });

  it('removes a snapshot only once nothing names it, and leaves the artifacts that another shares', async () => {
    const client = await fresh();
    const old = await applyProject(client, budgetOf(1));
    const remove = () => removeSnapshot(pawl.get(Database), old.digest);
    expect(await remove()).toBe(false);
    const { digest } = await applyProject(client, budgetOf(2));
    expect([await remove(), await remove()]).toEqual([true, false]);
    await expect(hydrateGraph(pawl.get(SnapshotsService).store, digest)).resolves.toHaveProperty('manifest');
  });

  it('ends on one whole result after concurrent applies, each judged against the one before it', async () => {
    const client = await fresh();
    const other = await pawl.sibling();
    const results = await Promise.all(
      [1, 2, 3, 4, 5, 6].map((usd) =>
        applyProject(usd % 2 ? pawl : other, budgetOf(usd), { environment: client.name }),
      ),
    );
    const { nodes } = await client.query('{ snapshotHistory { nodes { digest previousDigest } } }');
    expect(nodes.map(({ digest }: any) => digest).sort()).toEqual(results.map(({ digest }) => digest).sort());
    expect(nodes.map(({ previousDigest }: any) => previousDigest)).toEqual([
      ...nodes.slice(1).map(({ digest }: any) => digest),
      null,
    ]);
    const current = await client.query('{ currentSnapshot { digest graph } }');
    expect(current.digest).toBe(nodes[0].digest);
    expect(current.graph.policies.main.execution.maxTotalCostUsd).toBe(
      results.findIndex(({ digest }) => digest === current.digest) + 1,
    );
  });

  it('lets only one of two concurrent applies pass the same expectedDigest', async () => {
    const client = await fresh();
    const input = { expectedDigest: '', acceptRisks: true };
    const results = await Promise.all(
      [1, 2].map((usd) => sendProject(client, 'snapshotApply', budgetOf(usd), input)),
    );
    expect(results.flatMap(codesOf)).toEqual(['STALE_PLAN']);
  });

  it('stores nothing for a plan, or for a project that is refused', async () => {
    const client = await fresh();
    const { digest } = await applyProject(client, budgetOf(1));
    const before = await rowCounts(pawl);
    const apply = (files: any, input = {}) => sendProject(client, 'snapshotApply', files, input);
    const plan = succeeded(await sendProject(client, 'snapshotPlan', budgetOf(9)));
    expect(plan).toMatchObject({
      previousDigest: digest,
      risks: [{ severity: 'HIGH', category: 'budget', before: 1, after: 9 }],
    });
    const unaccepted = await apply(budgetOf(9));
    expect(unaccepted).toMatchObject({ risks: plan.risks, userErrors: [{ code: 'RISK_NOT_ACCEPTED' }] });
    expect(codesOf(await apply(budgetOf(0), { expectedDigest: plan.digest }))).toEqual(['STALE_PLAN']);
    expect(codesOf(await apply(projectOf({ agents: { a: { tools: ['nope'] } } })))).toEqual([
      'UNKNOWN_REFERENCE',
    ]);
    const http = { baseUrl: 'https://example.com', headers: { Authorization: 'Bearer hunter2' } };
    const leaky = await apply(projectOf({ tools: { api: { type: 'http', http } } }), { acceptRisks: true });
    expect(leaky.userErrors).toMatchObject([
      { code: 'LITERAL_SECRET', file: 'project.yaml', line: expect.any(Number) },
    ]);
    expect(JSON.stringify(leaky)).not.toContain('hunter2');
    expect(await rowCounts(pawl)).toEqual(before);
  });

  it('restores an earlier snapshot, under the same rule for risks', async () => {
    const client = await fresh();
    const wide = await applyProject(client, budgetOf(9));
    const narrow = await applyProject(client, budgetOf(1));
    const restore = (input: object) =>
      client.mutate('snapshotRestore', { digest: wide.digest.slice(0, 8), ...input }, PLAN);
    expect(codesOf(await restore({}))).toEqual(['RISK_NOT_ACCEPTED']);
    expect(succeeded(await restore({ dryRun: true })).risks).toHaveLength(1);
    expect(await currentOf(client)).toBe(narrow.digest);
    succeeded(await restore({ acceptRisks: true }));
    expect(await currentOf(client)).toBe(wide.digest);
    expect(
      (await client.query('{ snapshotHistory(first: 1) { nodes { restored risks { before after } } } }'))
        .nodes,
    ).toEqual([{ restored: true, risks: [{ before: 1, after: 9 }] }]);
    const stranger = await fresh();
    expect(
      codesOf(await stranger.mutate('snapshotRestore', { digest: wide.digest, acceptRisks: true })),
    ).toEqual(['SNAPSHOT_NOT_FOUND']);
  });

  it('shows the graph, manifest and schemas of any of its snapshots, to the keys that may see them', async () => {
    const client = await fresh();
    const tools = {
      shop: { type: 'mock', operations: { refund: { effects: ['money'], schema: './refund.json' } } },
    };
    const { digest } = await applyProject(
      client,
      projectOf({ tools }, { 'refund.json': '{ "type": "object" }' }),
    );
    await applyProject(client, budgetOf(1));
    const query = `{ snapshot(digest: "${digest}") { graph manifest schemas } }`;
    expect(await client.query(query)).toMatchObject({
      graph: { tools },
      manifest: [{ tool: 'shop', closed: true, operations: [{ name: 'refund', effects: ['money'] }] }],
      schemas: { './refund.json': '{"type":"object"}' },
    });
    expect(await (await fresh()).query(query)).toBeNull();
    const deployer = await pawl.withScopes(['DEPLOY', 'RUN'], client.name);
    await expect(deployer.query(query)).rejects.toThrow('FORBIDDEN');
    await expect(applyProject(deployer, budgetOf(1))).rejects.toThrow('FORBIDDEN');
    const reader = await pawl.withScopes(['READ'], client.name);
    succeeded(await sendProject(reader, 'snapshotPlan', budgetOf(2)));
    await expect(applyProject(reader, budgetOf(1))).rejects.toThrow('FORBIDDEN');
    await expect(reader.mutate('snapshotRestore', { digest })).rejects.toThrow('FORBIDDEN');
  });

  it('refuses a misspelt schema path in a plan and in an apply, and warns of one in a restore', async () => {
    const client = await fresh();
    const specs = { agents: { worker: { input: { schema: 'in.json' } } } };
    const misspelt = projectOf(specs, { 'inn.json': 'false' });
    for (const mutation of ['snapshotPlan', 'snapshotApply'] as const) {
      const refusal = await sendProject(client, mutation, misspelt, { acceptRisks: true });
      expect(codesOf(refusal)).toEqual(['SCHEMA_NOT_FOUND']);
    }
    expect(await currentOf(client)).toBeNull();
    const { graph } = loadProject(projectOf(specs, { 'in.json': 'false' }));
    const store = new ArtifactStore(pawl.get(Database));
    const digest = await persist(store, build(graph, client.name, COMPILER_VERSION));
    expect((await client.must('snapshotRestore', { digest }, 'warnings')).warnings).toEqual([
      'Agent "worker", input.schema: This snapshot lacks the file, so any value passes.',
    ]);
  });

  it('lists who may call what, a page at a time', async () => {
    const client = await fresh();
    await applyProject(
      client,
      projectOf({
        tools: {
          api: { type: 'http', http: { baseUrl: 'https://example.com' } },
          shop: {
            type: 'mock',
            safety: { trusted: true },
            operations: { read: { effects: ['shop'] }, pay: { effects: ['money'] } },
          },
        },
        policies: {
          own: { approvals: { requiredFor: ['tool.api.get.keys'] } },
          outer: { effects: { permitWithApproval: ['shop'] } },
        },
        agents: {
          code: { policy: 'own', tools: ['api'] },
          loop: { model: 'mock/m', instructions: 'Go.', tools: ['shop'] },
        },
        workflows: { code: { policy: 'outer', steps: [{ id: 's', agent: 'loop' }] } },
      }),
    );
    const page = async (args: string) =>
      (
        await client.query(
          `{ currentSnapshot { authority(${args}) { nodes { kind calls { uses step needsApproval denial } } pageInfo { endCursor } } } }`,
        )
      ).authority;
    const first = await page('first: 2');
    const { nodes } = await page(`after: "${first.pageInfo.endCursor}"`);
    expect(
      [...first.nodes, ...nodes].map(({ kind, calls }: any) => [kind, ...calls.map(Object.values)]),
    ).toEqual([
      [
        'HOSTED_AGENT',
        ['tool.api.get.keys', null, true, null],
        ['tool.api.get.*', null, false, null],
        ['tool.api.*', null, true, null],
      ],
      ['MODEL_LOOP', ['tool.shop.pay', null, false, null], ['tool.shop.read', null, false, null]],
      [
        'WORKFLOW',
        ['tool.shop.pay', 's', false, expect.stringContaining('"money"')],
        ['tool.shop.read', 's', true, null],
      ],
    ]);
  });

  it('warns about a reference until it has a secret', async () => {
    const client = await fresh();
    const files = projectOf({
      tools: {
        api: {
          type: 'http',
          http: { baseUrl: 'https://example.com', headers: { Authorization: 'Bearer env:TOKEN' } },
        },
      },
    });
    expect((await applyProject(client, files)).warnings).toEqual([
      expect.stringContaining('pawl secrets set TOKEN'),
    ]);
    await setSecret(client, 'TOKEN', 'value');
    expect((await applyProject(client, files)).warnings).toEqual([]);
  });

  it("checks a hosted agent's input against the current snapshot, whichever server applied it", async () => {
    const client = await fresh();
    const other = await pawl.sibling({ worker: false });
    const agent = await client.deployed(ECHO, 'echo');
    const requiring = (name: string) =>
      applyProject(other, projectOf({ agents: { echo: { input: { schema: { required: [name] } } } } }), {
        environment: client.name,
      });
    await requiring('a');
    expect((await agent.dispatch({ params: { b: 1 } })).userErrors).toMatchObject([
      { code: 'INPUT_INVALID', field: 'a' },
    ]);
    const { digest } = await requiring('b');
    expect(await agent.run({ b: 1 }, PINNED)).toMatchObject({ output: { b: 1 }, snapshot: { digest } });
    await requiring('c');
    expect(codesOf(await agent.dispatch({ params: { b: 1 } }))).toEqual(['INPUT_INVALID']);
  });

  it('looks up `superseded` once for a whole page, and answers when the look-up fails', async () => {
    const client = await fresh();
    const agent = await client.deployed(saying('hi'), 'worker');
    await applyProject(client, budgetOf(1));
    for (const _ of [1, 2, 3]) await agent.run();
    await applyProject(client, budgetOf(2));
    const page = async () =>
      (await client.query('{ runs { nodes { superseded } } }')).nodes.map(
        ({ superseded }: any) => superseded,
      );
    const lookUp = vi.spyOn(pawl.get(SnapshotsService).store, 'currentDigest');
    expect(await page()).toEqual([true, true, true]);
    expect(lookUp).toHaveBeenCalledTimes(1);
    lookUp.mockRejectedValueOnce(new Error('The connection was lost.'));
    expect(await page()).toEqual([false, false, false]);
    lookUp.mockRestore();
  });
});
