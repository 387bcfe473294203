import { succeeded } from '../../test/support/client.js';
import { queryOn } from '../../test/support/database.js';
import { uploadsOf } from '../../test/support/folders.js';
import { applyProject, projectOf } from '../../test/support/project.js';
import { alternate, time } from '../measure.js';
import { compareTimes, median, rounded, type Row } from '../report.js';
import { filesOf, WORKLOADS, type Workload } from '../workloads.js';

const RUNS = 5;
const READS = {
  PYTHON: 'import pawl, time\npawl.state.get(str(time.time()))\n',
  NODE: "import * as pawl from 'pawl/agent';\nawait pawl.state.get(String(Date.now()));\n",
};

/** What the stage adds to a deploy. The agent reads the clock and makes a call, so that there is something to replay. */
const stage = (plain: Workload): Row => ({
  name: `rehearsal-${plain.name}`,
  measure: ({ pawl, scaled, withOwnPawl }) =>
    withOwnPawl({ PAWL_WARM_MIB: '0' }, async (coldPawl) => {
      const workload = { ...plain, source: READS[plain.runtime] + plain.source };
      const [agent, coldAgent] = [await pawl.deploy(workload), await coldPawl.deploy(workload)];
      const runWarm = async (): Promise<void> => {
        for (let count = 0; count < RUNS; count++) await pawl.runChecked(agent, workload);
      };
      let edit = 0;
      const deploy = async (rehearse: boolean): Promise<void> => {
        const { version } = succeeded(
          await agent.deploy(filesOf(workload, ++edit), { rehearse, activate: false }),
        );
        if (rehearse && !version.buildLog.includes(`Rehearsed: ${RUNS} SAME`))
          throw new Error(version.buildLog);
      };
      await runWarm();
      await runWarm();
      const samples = await alternate(
        scaled(15),
        async () => (await time(() => deploy(true))) - (await time(() => deploy(false))),
        async () => (await time(() => coldPawl.runChecked(coldAgent, workload))) + (await time(runWarm)),
      );
      const work = `A deploy's rehearsal, against one cold run and five warm ones: ${plain.title}`;
      return [compareTimes(work, samples, { within: 1 })];
    }),
});

export const rehearsalRows = WORKLOADS.map(stage);

const CALLS = { ofARun: 50, inAll: 1_000_000 };
const PLAN_MS = 5000;

/** Copies one real run, with its journal, until there are a million calls. The plan tightens their schema. */
export const planImpactRow: Row = {
  name: 'plan-impact',
  onRequest: true,
  measure: ({ withOwnPawl }) =>
    withOwnPawl({}, async (pawl, database) => {
      const code = `import pawl\nfor n in range(${CALLS.ofARun}): pawl.call("tool.shop.note", {"n": n})`;
      const agent = await pawl.deployed({ 'agent.py': code });
      const upTo = (maximum: number) => {
        const schema = { type: 'object', properties: { n: { type: 'number', maximum } } };
        const shop = { type: 'mock', operations: { note: { schema, safety: { trusted: true } } } };
        return projectOf({ agents: { [agent.name]: { tools: ['shop'] } }, tools: { shop } });
      };
      await applyProject(pawl, upTo(CALLS.ofARun));
      await agent.run();
      await queryOn(
        database,
        `create temporary table copies as
           select (left(id::text, 24) || lpad(to_hex(n), 12, '0'))::uuid as id, to_jsonb(run) as run
           from pawl.agent_runs run, generate_series(2, ${CALLS.inAll / CALLS.ofARun}) n;
         insert into pawl.agent_runs select copy.* from copies,
           jsonb_populate_record(null::pawl.agent_runs, run || jsonb_build_object('id', copies.id)) copy;
         insert into pawl.run_journal (run_id, position, attempt, type, detail, body, created_at, mac)
           select copies.id, position, attempt, type, detail, body, created_at, mac from copies, pawl.run_journal;
         analyze`,
      );
      const plan = async (): Promise<void> => {
        const input = { files: uploadsOf(upTo(10)) };
        const { impact } = await pawl.must(
          'snapshotPlan',
          input,
          'impact { sampled denied { calls } }',
          'SnapshotInput',
        );
        if (!impact.sampled || impact.denied.length !== 1) throw new Error(JSON.stringify(impact));
      };
      const ms = median([await time(plan), await time(plan), await time(plan)]);
      const work = 'A plan over a million journaled calls';
      const target = `at most ${PLAN_MS / 1000} s`;
      return [{ work, pawl: `${rounded(ms)} ms`, baseline: '', ratio: '', target, met: ms <= PLAN_MS }];
    }),
};
