import { readFileSync } from 'node:fs';
import { queryOn } from '../../test/support/database.js';
import { applyProject, projectOf } from '../../test/support/project.js';
import { alternate, time, type Work } from '../measure.js';
import type { Pawl } from '../pawl.js';
import { compareTimes, type Result, type Row } from '../report.js';
import { PYTHON_PRINTS } from '../workloads.js';

const [MANY, FEW] = [1000, 100];
const SLEEPERS = 100_000;
const MS_PER_TICK = 10;

const PARENT = `import pawl
children = [pawl.start(pawl.params["agent"], {"n": n}) for n in range(pawl.params["count"])]
assert [child.result() for child in children] == list(range(len(children)))
`;

/** The wall-clock time, and the CPU time of the server's own process. */
async function costOf(pawl: Pawl, work: Work): Promise<{ ms: number; cpuMs: number }> {
  const cpuMs = (): number => {
    const fields = readFileSync(`/proc/${pawl.child.pid}/stat`, 'utf8').split(') ')[1]?.split(' ') ?? [];
    return (Number(fields[11]) + Number(fields[12])) * MS_PER_TICK;
  };
  const before = cpuMs();
  return { ms: await time(work), cpuMs: cpuMs() - before };
}

async function fanOut(pawl: Pawl, maxRuns: number | null): Promise<Result[]> {
  const parent = await pawl.deployed({ 'agent.py': PARENT });
  const child = await pawl.deployed({ 'agent.py': 'import pawl\npawl.output(pawl.params["n"])' });
  await applyProject(
    pawl,
    projectOf({ agents: { [parent.name]: { agents: [child.name] }, [child.name]: {} } }),
  );
  if (maxRuns) await pawl.admin.must('concurrencyLimitSet', { maxRuns });
  const run = async (count: number): Promise<void> => {
    const { status, attempt } = await parent.run({ agent: child.name, count }, 'status attempt');
    if (status !== 'SUCCEEDED') throw new Error(`The parent is ${status}.`);
    console.error(`  ${count} children: ${attempt} attempts`);
  };
  await run(FEW / 5);
  const few = await costOf(pawl, () => run(FEW));
  const many = await costOf(pawl, () => run(MANY));
  const work = `A parent with ${MANY} children, against ${FEW}${maxRuns ? `, under a limit of ${maxRuns}` : ''}`;
  const target = { within: (1.2 * MANY) / FEW };
  return [
    compareTimes(work, [[many.ms], [few.ms]], target),
    compareTimes(`${work}: the server's CPU time`, [[many.cpuMs], [few.cpuMs]], target),
  ];
}

export const childrenRow: Row = {
  name: 'children',
  onRequest: true,
  measure: async ({ withOwnPawl }) => [
    ...(await withOwnPawl({}, (pawl) => fanOut(pawl, null))),
    ...(await withOwnPawl({}, (pawl) => fanOut(pawl, 1))),
  ],
};

/** Copies one real sleeping run, with its wait and its alarm. */
async function putToSleep(pawl: Pawl, database: string, count: number): Promise<void> {
  const { id } = await (
    await pawl.deployed({ 'agent.py': 'import pawl\npawl.sleep(30 * 86400)' })
  ).run({}, 'id');
  const copy = (table: string, where: string, changes: string): string =>
    `insert into pawl.${table} select made.* from pawl.${table} model, copies,
       jsonb_populate_record(model, jsonb_build_object(${changes})) as made where model.${where} = '${id}';`;
  await queryOn(
    database,
    `create temporary table copies as select gen_random_uuid() as copy from generate_series(2, ${count});
     ${copy('agent_runs', 'id', `'id', copy`)}
     ${copy('waits', 'run_id', `'id', copy, 'run_id', copy`)}
     ${copy('alarms', 'run_id', `'run_id', copy`)}
     analyze`,
  );
}

export const sleepersRow: Row = {
  name: 'sleepers',
  onRequest: true,
  measure: ({ withOwnPawl, scaled }) =>
    withOwnPawl({}, (crowded, database) =>
      withOwnPawl({}, async (quiet, otherDatabase) => {
        await putToSleep(crowded, database, SLEEPERS);
        await putToSleep(quiet, otherDatabase, 1);
        const [held] = await queryOn(
          database,
          `select count(*)::int as turns from pawl.turns where lane = 'runs'`,
        );
        if (held.turns > 0) throw new Error('A sleeping run holds a turn.');
        const timed = async (pawl: Pawl): Promise<number> => {
          const agent = await pawl.agentFor(PYTHON_PRINTS);
          return time(() => pawl.runChecked(agent, PYTHON_PRINTS));
        };
        const sides = [() => timed(crowded), () => timed(quiet)] as const;
        await alternate(5, ...sides, 0);
        const measuring = alternate(scaled(100), ...sides, 20);
        const [busy, calm] = await Promise.all([
          costOf(crowded, () => measuring),
          costOf(quiet, () => measuring),
        ]);
        const work = `A run beside ${SLEEPERS} sleeping runs, against one`;
        return [
          compareTimes(work, await measuring, { within: 1.2 }),
          compareTimes(`${work}: the server's CPU time over all samples`, [[busy.cpuMs], [calm.cpuMs]], {
            within: 1.2,
          }),
        ];
      }),
    ),
};
