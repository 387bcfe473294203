import { examples, LIMIT, oneOf, RUN_ID, versionNumber } from '../arguments.js';
import { graphql, type ResultOf } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { details, timeOf } from '../terminal.js';
import { readRun, RUN } from './run.js';

const LISTED_RUN = graphql(`fragment ListedRun on Run {
  id status error { code message } agent { name } workflow version { number } createdBy createdAt startedAt finishedAt }`);
const RUNS = graphql(
  `query Runs($environment: String, $agent: String, $at: Int, $workflow: String, $status: RunStatus,
    $first: Int, $after: String) {
    runs(environment: $environment, agent: $agent, versionNumber: $at, workflow: $workflow, status: $status,
      first: $first, after: $after) { nodes { ...ListedRun } pageInfo { hasNextPage endCursor } } }`,
  [LISTED_RUN],
);
const WHOLE_RUN = graphql(
  `query WholeRun($id: ID!) { run(id: $id) { ...Run ...ListedRun params costUsd superseded waitingFor snapshot { digest }
    pendingApprovals { id uses } children { id step status } } }`,
  [RUN, LISTED_RUN],
);
type ListedRun = ResultOf<typeof LISTED_RUN>;

const status = oneOf('QUEUED', 'RUNNING', 'SUSPENDED', 'SUCCEEDED', 'FAILED', 'CANCELLED');

const subjectOf = ({ agent, version, workflow }: ListedRun): string | null =>
  version ? `${agent?.name} v${version.number}` : (agent?.name ?? workflow);

function durationOf({ startedAt, finishedAt }: ListedRun): string | null {
  if (!startedAt || !finishedAt) return null;
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function addRunRecordCommands(program: Program): void {
  const runs = program.command('runs').description('list and show runs');

  runs
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .argument('[agent]', "only this agent's")
    .option('--at <version>', 'only those of this version of the agent', versionNumber)
    .option('--workflow <name>', "only this workflow's")
    .option('-s, --status <status>', 'only those with this status, such as failed', status)
    .option(...LIMIT)
    .addHelpText('after', examples('pawl runs list', 'pawl runs list triage --at v3 --status failed'))
    .action(async (agent, { at, status, workflow, limit }) => {
      const session = new Session(program.opts());
      session.list(
        await session.all(RUNS, { agent, at, workflow, status }, limit),
        {
          RUN: ({ id }) => id,
          OF: subjectOf,
          STATUS: ({ status, error }) => (error ? `${status} (${error.code})` : status),
          DISPATCHED: ({ createdAt }) => timeOf(createdAt),
          TOOK: durationOf,
        },
        'There is no such run.',
      );
    });

  runs
    .command('show')
    .description("show a run's version, params and result")
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl runs show ${RUN_ID}`))
    .action(async (id) => {
      const session = new Session(program.opts());
      const run = await readRun(session, WHOLE_RUN, { id });
      session.answer(
        run,
        details({
          Run: run.id,
          Of: subjectOf(run),
          Status: run.status,
          Snapshot:
            run.snapshot && `${run.snapshot.digest.slice(0, 12)}${run.superseded ? ', superseded' : ''}`,
          'Waits for': run.pendingApprovals.map(({ id, uses }) => `${uses} (${id})`).join(', '),
          'Waits for a worker': run.waitingFor,
          ...Object.fromEntries(
            run.children.map(({ id, step, status }) => [`Step ${step}`, `${status} (${id})`]),
          ),
          Dispatched: `${timeOf(run.createdAt)}, by ${run.createdBy}`,
          Took: durationOf(run),
          Cost: run.costUsd > 0 ? `$${run.costUsd.toFixed(4)}` : null,
          Params: JSON.stringify(run.params),
          Output: run.output === null ? null : JSON.stringify(run.output),
          Error: run.error && `${run.error.code} ${run.error.message}`,
        }),
      );
    });
}
