import { Option } from '@commander-js/extra-typings';
import { addPair, examples, port, RUN_ID, versionNumber } from '../arguments.js';
import { graphql, type InputOf } from '../graphql.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';
import { color } from '../terminal.js';
import { follow, MAX_WAIT } from './follow.js';
import { RUN } from './run-record.js';
import { uploadFiles } from './uploads.js';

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

const NOT_LOCAL = ['workflow', 'idempotencyKey', 'at', 'stickyKey', 'wait'];

type RunOptions = Omit<InputOf<typeof DISPATCH>, 'workflow'> & { workflow?: boolean; maxWait?: number };

export function addRunCommands(program: Program): void {
  program
    .command('run')
    .description('run an agent or a workflow, and show its log, stream and result')
    .argument('[name]', "the agent's name; with --local, its folder (default: this one)")
    .option('--workflow', "the name is a workflow's")
    .option('-p, --param <name=value>', 'one param, as text; may be repeated', addPair, {})
    .option('--params <json>', 'all of the params: a JSON object, @file, or @- for stdin')
    .option('-f, --file <name=path>', 'upload a file for a param of type file; may be repeated', addPair, {})
    .option('--session <name>', 'runs with the same session go one at a time, and share its state')
    .option('--idempotency-key <key>', 'a repeat with this key starts no second run')
    .option('--at <version>', 'run this built version, whichever one is serving', versionNumber)
    .option('--sticky-key <key>', 'during a canary, runs with the same key get the same version')
    .option('--no-wait', "print the run's id at once")
    .option(...MAX_WAIT)
    .addOption(
      new Option(
        '--local',
        'run the working copy on this machine, with its calls checked by the server',
      ).conflicts(NOT_LOCAL),
    )
    .addOption(
      new Option('--replay <run-id>', 'play a run that has ended on the working copy, and send nothing')
        .implies({ local: true })
        .conflicts([...NOT_LOCAL, 'param', 'params', 'file', 'session']),
    )
    .option('-a, --agent <name>', "with --local: the agent (default: the folder's name)")
    .option('--entrypoint <file>', 'with --local: the file that runs as the agent')
    .option('--python <path>', "with --local: the interpreter (default: the virtual environment's)")
    .option('--inspect', "with --local: wait for a debugger on Node's inspector")
    .option('--inspect-port <port>', 'the same, on another port than 9229', port)
    .addHelpText(
      'after',
      examples(
        'pawl run greeter -p name=world',
        'pawl run chat --session user-42 -p message=hello',
        'pawl run summarise -f report=q3.pdf',
        'pawl run --workflow onboard',
        'pawl run triage --params @ticket.json --json',
        'pawl run --local agents/triage -p ticket=42',
        `pawl run --local --replay ${RUN_ID}`,
      ),
    )
    .action(async (name, { param, file, params: json = '{}', at, ...given }, command) => {
      const { local, replay, agent, entrypoint, python, inspect, inspectPort, ...options } = given;
      if (
        !local &&
        [replay, agent, entrypoint, python, inspect, inspectPort].some((each) => each !== undefined)
      )
        command.error('error: --agent, --entrypoint, --python and --inspect go with --local');
      if (!local && name === undefined) command.error("error: missing required argument 'name'");
      const session = new Session(program.opts());
      const params = { ...(await readObject(json)), ...param, ...(await uploadFiles(session, file)) };
      if (!local) return run(session, name ?? '', { ...options, versionNumber: at, params });
      await (await import('../local/run-local.js')).runLocally(session, name ?? '.', { ...given, params });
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
    .option(...MAX_WAIT)
    .addHelpText('after', examples(`pawl rerun ${RUN_ID}`))
    .action(async (id, { wait, maxWait }) => {
      const session = new Session(program.opts());
      const { run } = await session.api.mutate(REPEAT, { id });
      if (!wait) return session.answer(run, run.id);
      session.progress(`Run ${run.id}\n`);
      await follow(session, run.id, maxWait);
    });
}

export async function run(
  session: Session,
  name: string,
  { wait = true, workflow, maxWait, ...options }: RunOptions,
): Promise<void> {
  const input = { ...options, environment: session.environment, [workflow ? 'workflow' : 'agent']: name };
  const { run } = await session.api.mutate(DISPATCH, input);
  if (!wait) return session.answer(run, run.id);
  session.progress(color.dim(`Run ${run.id}${run.version ? `, on v${run.version.number}` : ''}\n`));
  await follow(session, run.id, maxWait);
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
