import { readRun, RUN, type Run, type Waiting } from '../actions/run.js';
import { examples, oneOf, RUN_ID, versionNumber, wholeNumber } from '../arguments.js';
import { Session, type Program } from '../session.js';
import { details, timeOf } from '../terminal.js';

interface ListedRun extends Run {
  agent: { name: string } | null;
  workflow: string | null;
  createdBy: string;
  createdAt: string;
  startedAt: string | null;
  finishedAt: string | null;
}

interface WholeRun extends ListedRun, Waiting {
  params: unknown;
  costUsd: number;
  superseded: boolean;
  snapshot: { digest: string } | null;
  children: { id: string; step: string; status: string }[];
}

const LISTED_RUN =
  'id status error { code message } agent { name } workflow version { number } createdBy createdAt startedAt finishedAt';
const WHOLE_RUN = `${RUN} ${LISTED_RUN} params costUsd superseded snapshot { digest }
  pendingApprovals { id uses } children { id step status }`;
const status = oneOf('QUEUED', 'RUNNING', 'SUSPENDED', 'SUCCEEDED', 'FAILED', 'CANCELLED');

const subjectOf = ({ agent, version, workflow }: ListedRun): string | null =>
  version ? `${agent?.name} v${version.number}` : (agent?.name ?? workflow);

function durationOf({ startedAt, finishedAt }: ListedRun): string | null {
  if (!startedAt || !finishedAt) return null;
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function addRunRecordCommands(program: Program): void {
  program
    .command('logs')
    .description("show a run's log, or that of an agent's newest run")
    .argument('<run-or-agent>', "a run's id, or an agent's name")
    .option('-f, --follow', 'go on until the run ends; for an agent, show each new run too')
    .addHelpText('after', examples(`pawl logs ${RUN_ID}`, 'pawl logs triage --follow'))
    .action(async (target, { follow = false }) =>
      (await import('../actions/logs.js')).showLogs(new Session(program.opts()), target, follow),
    );

  const runs = program.command('runs').description('list and show runs');

  runs
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .argument('[agent]', "only this agent's")
    .option('--at <version>', 'only those of this version of the agent', versionNumber)
    .option('--workflow <name>', "only this workflow's")
    .option('-s, --status <status>', 'only those with this status, such as failed', status)
    .option('-n, --limit <count>', 'how many', wholeNumber, 20)
    .addHelpText('after', examples('pawl runs list', 'pawl runs list triage --at v3 --status failed'))
    .action(async (agent, { at, status, workflow, limit }) => {
      const session = new Session(program.opts());
      const found = await session.api.all<ListedRun>(
        'runs',
        LISTED_RUN,
        {
          environment: ['String', session.environment],
          agent: ['String', agent],
          versionNumber: ['Int', at],
          workflow: ['String', workflow],
          status: ['RunStatus', status],
        },
        limit,
      );
      session.list(
        found,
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
      const run = await readRun<WholeRun>(session, id, WHOLE_RUN);
      session.answer(
        run,
        details({
          Run: run.id,
          Of: subjectOf(run),
          Status: run.status,
          Snapshot:
            run.snapshot && `${run.snapshot.digest.slice(0, 12)}${run.superseded ? ', superseded' : ''}`,
          'Waits for': run.pendingApprovals.map(({ id, uses }) => `${uses} (${id})`).join(', '),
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
