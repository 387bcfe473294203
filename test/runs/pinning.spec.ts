import { ArtifactStore, hydrateGraph, UnsupportedFormatError } from '../../src/index.js';
import { Database } from '../../src/platform/database/index.js';
import { codesOf, succeeded } from '../support/client.js';
import { saying, startPawl, type TestPawl } from '../support/pawl.js';
import { applyProject, projectOf, sendProject } from '../support/project.js';

const PINNED = 'status error { code message } superseded snapshot { digest }';

it.each([true, false])(
  'checks a run against the schema that it started with, with the flag at %s',
  async (flag) => {
    const pawl = await startPawl({ flag });
    const agent = await pawl.createAgent('PYTHON', 'echo');
    succeeded(await agent.save('import pawl\npawl.output(pawl.params)\n'));
    await pawl.restart({ worker: false });
    const expecting = (schema: object) =>
      applyProject(
        pawl,
        projectOf(
          { agents: { echo: { output: { schema: 'out.json' } } } },
          { 'out.json': JSON.stringify(schema) },
        ),
      );
    const strict = await expecting({ required: ['total'] });
    const early = succeeded(await agent.dispatch()).run;
    await expecting({ type: 'object' });
    const late = succeeded(await agent.dispatch()).run;
    await pawl.restart({ worker: true });
    expect(await pawl.waitForRun(early.id, PINNED)).toMatchObject({
      error: { code: 'OUTPUT_INVALID', message: 'output.total is required.' },
      snapshot: { digest: strict.digest },
      superseded: true,
    });
    expect((await pawl.waitForRun(late.id, PINNED)).status).toBe('SUCCEEDED');
  },
);

describe('stored bytes', () => {
  const tamper = (pawl: TestPawl, statement: string) =>
    pawl.get(Database).transaction(async (tx) => {
      await tx.execute('set local session_replication_role = replica');
      await tx.execute(statement);
    });
  const FLIP_A_BYTE = 'update pawl.artifacts set payload = set_byte(payload, 1, get_byte(payload, 1) # 1)';
  const files = projectOf({ agents: { worker: { input: { schema: 'in.json' } } } }, { 'in.json': 'true' });

  it('cannot be updated, and fail hydration loudly if they are all the same', async () => {
    const pawl = await startPawl({ worker: false });
    const { digest } = await applyProject(pawl, files);
    const hydrate = () => hydrateGraph(new ArtifactStore(pawl.get(Database)), digest);
    await expect(pawl.sql(FLIP_A_BYTE)).rejects.toThrow('immutable');
    await expect(pawl.sql(`update pawl.snapshots set compiler_version = 'x'`)).rejects.toThrow('immutable');
    for (const kind of ['graph', 'manifest', 'schemabundle', 'snapshot']) {
      const [known, unknown] = [`agentic.dev/${kind}/v1`, `agentic.dev/${kind}/v2`];
      const relabel = (from: string, to: string) =>
        tamper(
          pawl,
          `update pawl.${kind === 'snapshot' ? 'snapshots' : 'artifacts'} set format_version = '${to}' where format_version = '${from}'`,
        );
      await relabel(known, unknown);
      await expect(hydrate()).rejects.toBeInstanceOf(UnsupportedFormatError);
      await expect(hydrate()).rejects.toMatchObject({
        code: 'UNSUPPORTED_FORMAT',
        message: expect.stringMatching(`${unknown}.*${known}`),
      });
      await relabel(unknown, known);
      if (kind === 'snapshot') continue;
      await tamper(pawl, `${FLIP_A_BYTE} where format_version = '${known}'`);
      await expect(hydrate()).rejects.toMatchObject({ code: 'SNAPSHOT_UNREADABLE' });
      await tamper(pawl, `${FLIP_A_BYTE} where format_version = '${known}'`);
    }
    expect((await hydrate()).schemas).toEqual({ 'in.json': 'true' });
    await tamper(pawl, 'update pawl.snapshots set schema_bundle_digest = null');
    await expect(hydrate()).rejects.toMatchObject({ code: 'SNAPSHOT_UNREADABLE' });
  });

  it('fail the run that pinned them once they are damaged, until another project is applied', async () => {
    const pawl = await startPawl();
    const agent = await pawl.deployed(saying('hi'), 'worker');
    await pawl.restart({ worker: false });
    await applyProject(pawl, files);
    const { run } = succeeded(await agent.dispatch());
    await tamper(pawl, `${FLIP_A_BYTE} where format_version like '%graph%'`);
    await pawl.restart({ worker: true });
    expect((await pawl.waitForRun(run.id)).error.code).toBe('SNAPSHOT_UNREADABLE');
    expect(codesOf(await agent.dispatch())).toEqual(['SNAPSHOT_UNREADABLE']);
    expect(codesOf(await sendProject(pawl, 'snapshotApply', files))).toEqual(['SNAPSHOT_UNREADABLE']);
    expect((await applyProject(pawl, projectOf({}))).warnings).toEqual([
      expect.stringContaining('cannot be trusted'),
    ]);
    expect((await agent.run()).output).toBe('hi');
    const { nodes } = await pawl.query('{ snapshotHistory { nodes { risks { message } } } }');
    expect(nodes[0].risks).toEqual([{ message: expect.stringContaining('cannot be shown') }]);
  });
});
