import { examples, LIMIT, moment, oneOf, RUN_ID, versionNumber } from '../arguments.js';
import { graphql, type ResultOf } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { details, timeOf } from '../terminal.js';
import { download, filesOf, listFiles } from './files.js';
import { follow, MAX_WAIT } from './follow.js';
import { addPinCommands } from './pins.js';
import { readRun, RUN } from './run-record.js';
import { followStream, showStream } from './stream.js';
import { describeWaits, WAITS } from './waits.js';

const LISTED_RUN = graphql(`fragment ListedRun on Run {
  id status error { code message } agent { name } workflow version { number } local createdBy createdAt startedAt finishedAt }`);
const RUNS = graphql(
  `query Runs($environment: String, $agent: String, $at: Int, $workflow: String, $status: RunStatus,
    $session: String, $parent: ID, $since: DateTime, $until: DateTime, $search: String, $first: Int, $after: String) {
    runs(environment: $environment, agent: $agent, versionNumber: $at, workflow: $workflow, status: $status,
      session: $session, parentId: $parent, since: $since, until: $until, search: $search, first: $first, after: $after) {
      nodes { ...ListedRun } pageInfo { hasNextPage endCursor } } }`,
  [LISTED_RUN],
);
const WHOLE_RUN = graphql(
  `query WholeRun($id: ID!) { run(id: $id) { ...Run ...ListedRun ...Waits params session costUsd superseded
    snapshot { digest } parent { id } children { id step status agent { name } } events(first: 1) { nodes { position } } } }`,
  [RUN, LISTED_RUN, WAITS],
);
type ListedRun = ResultOf<typeof LISTED_RUN>;

const MAX_SHOWN_CHILDREN = 20;
const status = oneOf('QUEUED', 'RUNNING', 'SUSPENDED', 'SUCCEEDED', 'FAILED', 'CANCELLED');

const subjectOf = ({ agent, version, workflow, local }: ListedRun): string =>
  [agent?.name ?? workflow, version && `v${version.number}`, local && '(local)'].filter(Boolean).join(' ');

function durationOf({ startedAt, finishedAt }: ListedRun): string | null {
  if (!startedAt || !finishedAt) return null;
  const ms = Date.parse(finishedAt) - Date.parse(startedAt);
  return ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
}

export function addRunRecordCommands(program: Program): void {
  const runs = program.command('runs').description('list and show runs, with their streams and files');

  runs
    .command('list', { isDefault: true })
    .description('list runs, newest first')
    .argument('[agent]', "only this agent's")
    .option('--at <version>', 'only those of this version of the agent', versionNumber)
    .option('--workflow <name>', "only this workflow's")
    .option('--session <name>', 'only those of this session of the agent')
    .option('--parent <run-id>', "only this run's children")
    .option('-s, --status <status>', 'only those with this status, such as failed', status)
    .option('--since <time>', 'only those dispatched since then, such as 12h or 2026-03-14T22:00', moment)
    .option('--until <time>', 'only those dispatched before then', moment)
    .option(
      '--search <words>',
      'only those with these words in their params, error or session, or with this id',
    )
    .option(...LIMIT)
    .addHelpText(
      'after',
      examples(
        'pawl runs list',
        'pawl runs list triage --at v3 --status failed',
        'pawl runs list --since 12h --search "timeout A-1042"',
      ),
    )
    .action(async (agent, { limit, ...filter }) => {
      const session = new Session(program.opts());
      session.list(
        await session.all(RUNS, { agent, ...filter }, limit),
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
    .description("show a run's version, params, waits, children and result")
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl runs show ${RUN_ID}`))
    .action((id) => show(new Session(program.opts()), id));

  runs
    .command('follow')
    .description("show a run's log, stream and waits until it ends, and then its result")
    .argument('<run-id>')
    .option(...MAX_WAIT)
    .addHelpText('after', examples(`pawl runs follow ${RUN_ID} --max-wait 600`))
    .action((id, { maxWait }) => follow(new Session(program.opts()), id, maxWait));

  runs
    .command('stream')
    .description('show the values that a run has emitted')
    .argument('<run-id>')
    .option('-f, --follow', 'go on until the run ends')
    .addHelpText('after', examples(`pawl runs stream ${RUN_ID}`, `pawl runs stream ${RUN_ID} -f --json`))
    .action((id, options) => (options.follow ? followStream : showStream)(new Session(program.opts()), id));

  runs
    .command('files')
    .description('list the files that a run was given, or has attached')
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl runs files ${RUN_ID}`))
    .action((id) => listFiles(new Session(program.opts()), id));

  runs
    .command('download')
    .description("save one of a run's files")
    .argument('<run-id>')
    .argument('<file>', 'its name or its id')
    .option('-o, --output <path>', 'where to write it, or - for stdout (default: its name, in this folder)')
    .addHelpText('after', examples(`pawl runs download ${RUN_ID} report.pdf`))
    .action((id, file, { output }) => download(new Session(program.opts()), id, file, output));

  addPinCommands(program, runs);
}

async function show(session: Session, id: string): Promise<void> {
  const [{ events, ...run }, files] = await Promise.all([
    readRun(session, WHOLE_RUN, { id }),
    filesOf(session, id),
  ]);
  const children = run.children
    .slice(0, MAX_SHOWN_CHILDREN)
    .map(({ id, step, status, agent }, index): [string, string] =>
      step === null
        ? [`Child ${index + 1}`, `${status} ${agent?.name} (${id})`]
        : [`Step ${step}`, `${status} (${id})`],
    );
  session.answer(
    { ...run, files },
    details({
      Run: run.id,
      Of: subjectOf(run),
      Session: run.session,
      Parent: run.parent?.id,
      Status: run.status,
      Snapshot: run.snapshot && `${run.snapshot.digest.slice(0, 12)}${run.superseded ? ', superseded' : ''}`,
      ...Object.fromEntries(describeWaits(run).map((line, index) => [`Wait ${index + 1}`, line])),
      ...Object.fromEntries(children),
      'All children': run.children.length > children.length ? `pawl runs list --parent ${run.id}` : null,
      Dispatched: `${timeOf(run.createdAt)}, by ${run.createdBy}`,
      Took: durationOf(run),
      Cost: run.costUsd > 0 ? `$${run.costUsd.toFixed(4)}` : null,
      Params: JSON.stringify(run.params),
      Stream: events.nodes.length > 0 ? `pawl runs stream ${run.id}` : null,
      Files: files.map(({ name }) => name).join(', '),
      Output: run.output === null ? null : JSON.stringify(run.output),
      Error: run.error && `${run.error.code} ${run.error.message}`,
    }),
  );
}
