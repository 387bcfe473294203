import { addPair, examples, RUN_ID, versionNumber } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql, type InputOf, type Operation } from '../graphql.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { color, plain } from '../terminal.js';
import { uploadFiles } from './uploads.js';

export const RUN = graphql(
  `fragment Run on Run { id status output error { code message } version { number } }`,
);
const RESULT = graphql(`query Result($id: ID!) { run(id: $id) { ...Run } }`, [RUN]);
const DISPATCH = graphql(
  `mutation RunDispatch($input: RunDispatchInput!) { runDispatch(input: $input) {
    run { ...Run } userErrors { code message field stage file line } } }`,
  [RUN],
);
const CANCEL = graphql(
  `mutation RunCancel($input: RunCancelInput!) { runCancel(input: $input) {
    run { ...Run } userErrors { code message field stage file line } } }`,
  [RUN],
);
const REPEAT = graphql(
  `mutation RunRepeat($input: RunRepeatInput!) { runRepeat(input: $input) {
    run { ...Run } userErrors { code message field stage file line } } }`,
  [RUN],
);
const LOG = graphql(`subscription Log($id: ID!, $after: Int) {
  runLogs(id: $id, after: $after) { position text } }`);
const UPDATES = graphql(`subscription Updates($id: ID!) {
  runUpdates(id: $id) { waitingFor pendingApprovals { id uses } } }`);

type RunOptions = Omit<InputOf<typeof DISPATCH>, 'workflow'> & { workflow?: boolean };

export function addRunCommands(program: Program): void {
  program
    .command('run')
    .description('run an agent or a workflow, and show its log and result')
    .argument('<name>', "the agent's name")
    .option('--workflow', "the name is a workflow's")
    .option('-p, --param <name=value>', 'one param, as text; may be repeated', addPair, {})
    .option('--params <json>', 'all of the params: a JSON object, @file, or @- for stdin')
    .option('-f, --file <name=path>', 'upload a file for a param of type file; may be repeated', addPair, {})
    .option('--session <name>', 'runs with the same session go one at a time, and share its state')
    .option('--idempotency-key <key>', 'a repeat with this key starts no second run')
    .option('--at <version>', 'run this built version, whichever one is serving', versionNumber)
    .option('--sticky-key <key>', 'during a canary, runs with the same key get the same version')
    .option('--no-wait', "print the run's id at once")
    .addHelpText(
      'after',
      examples(
        'pawl run greeter -p name=world',
        'pawl run chat --session user-42 -p message=hello',
        'pawl run summarise -f report=q3.pdf',
        'pawl run --workflow onboard',
        'pawl run triage --params @ticket.json --json',
      ),
    )
    .action(async (name, { param, file, params = '{}', at, ...options }) => {
      const session = new Session(program.opts());
      await run(session, name, {
        ...options,
        versionNumber: at,
        params: { ...(await readObject(params)), ...param, ...(await uploadFiles(session, file)) },
      });
    });

  program
    .command('cancel')
    .description('end a run')
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl cancel ${RUN_ID}`))
    .action((id) => cancel(new Session(program.opts()), id));

  program
    .command('rerun')
    .description('run again on the current version and snapshot; a suspended run is cancelled')
    .argument('<run-id>', 'a run that has ended or is suspended')
    .option('--no-wait', "print the new run's id at once")
    .addHelpText('after', examples(`pawl rerun ${RUN_ID}`))
    .action(async (id, { wait }) => {
      const session = new Session(program.opts());
      const { run } = await session.api.mutate(REPEAT, { id });
      if (!wait) return session.answer(run, run.id);
      session.progress(`Run ${run.id}\n`);
      await follow(session, run.id);
    });
}

export async function run(
  session: Session,
  name: string,
  { wait = true, workflow, ...options }: RunOptions,
): Promise<void> {
  const input = { ...options, environment: session.environment, [workflow ? 'workflow' : 'agent']: name };
  const { run } = await session.api.mutate(DISPATCH, input);
  if (!wait) return session.answer(run, run.id);
  session.progress(color.dim(`Run ${run.id}${run.version ? `, on v${run.version.number}` : ''}\n`));
  await follow(session, run.id);
}

/** Shows the log as it is written, and then the result. */
export async function follow(session: Session, id: string): Promise<void> {
  await Promise.all([showLog(session, id), announceWaits(session, id)]);
  const run = await readRun(session, RESULT, { id });
  if (run.status !== 'SUCCEEDED')
    throw new CliError([
      run.error ?? { code: run.status, message: `The run is ${run.status.toLowerCase()}.` },
    ]);
  session.answer(run, run.output === null ? '' : plain(JSON.stringify(run.output, null, 2)));
}

async function cancel(session: Session, id: string): Promise<void> {
  const { run } = await session.api.mutate(CANCEL, { id });
  session.answer(
    run,
    run.status === 'RUNNING'
      ? 'It will end once a worker takes it over.'
      : `The run is ${run.status.toLowerCase()}.`,
  );
}

export async function readRun<Run, Variables>(
  session: Session,
  query: Operation<{ run: Run | null }, Variables>,
  variables: NoInfer<Variables>,
): Promise<Run> {
  const run = await session.query(query, variables);
  if (run) return run;
  throw CliError.of('RUN_NOT_FOUND', 'There is no run with this id.');
}

/** The log from its start until the run ends, with nothing lost or repeated across a restart of the server. */
export async function* logOf(session: Session, id: string): AsyncGenerator<string> {
  let after = 0;
  for await (const chunk of session.api.subscribe(LOG, () => ({ id, after }))) {
    after = chunk.position;
    yield chunk.text;
  }
}

async function showLog(session: Session, id: string): Promise<void> {
  let lastText = '\n';
  for await (const text of logOf(session, id)) session.progress(plain((lastText = text)));
  if (!lastText.endsWith('\n')) session.progress('\n');
}

async function announceWaits(session: Session, id: string): Promise<void> {
  const announced = new Set<string>();
  for await (const { waitingFor, pendingApprovals } of session.api.subscribe(UPDATES, () => ({ id }))) {
    if (waitingFor)
      session.progress(color.yellow(plain(`Waiting for a worker that can run this. ${waitingFor}\n`)));
    for (const approval of pendingApprovals.filter((each) => !announced.has(each.id))) {
      announced.add(approval.id);
      session.progress(
        color.yellow(plain(`${approval.uses} waits for a decision: pawl approvals show ${approval.id}\n`)),
      );
    }
  }
}
