import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { color, plain } from '../terminal.js';

export interface Run {
  id: string;
  status: string;
  output: unknown;
  error: { code: string; message: string } | null;
  version: { number: number } | null;
}

export interface Waiting {
  pendingApprovals: { id: string; uses: string }[];
}

export interface RunOptions {
  workflow?: boolean;
  params?: object;
  idempotencyKey?: string;
  versionNumber?: number;
  stickyKey?: string;
  wait?: boolean;
}

export const RUN = 'id status output error { code message } version { number }';
const RUN_LOGS = 'subscription ($id: ID!, $after: Int) { runLogs(id: $id, after: $after) { position text } }';
const RUN_UPDATES = 'subscription ($id: ID!) { runUpdates(id: $id) { pendingApprovals { id uses } } }';

export async function run(
  session: Session,
  name: string,
  { wait = true, workflow, ...options }: RunOptions,
): Promise<void> {
  const input = { ...options, environment: session.environment, [workflow ? 'workflow' : 'agent']: name };
  const { run } = await session.api.mutate<{ run: Run }>('runDispatch', input, `run { ${RUN} }`);
  if (!wait) return session.answer(run, run.id);
  session.progress(color.dim(`Run ${run.id}${run.version ? `, on v${run.version.number}` : ''}\n`));
  await follow(session, run.id);
}

/** Shows the log as it is written, and then the result. */
export async function follow(session: Session, id: string): Promise<void> {
  await Promise.all([showLog(session, id), announceApprovals(session, id)]);
  const run = await readRun(session, id, RUN);
  if (run.status !== 'SUCCEEDED')
    throw new CliError([
      run.error ?? { code: run.status, message: `The run is ${run.status.toLowerCase()}.` },
    ]);
  session.answer(run, run.output === null ? '' : plain(JSON.stringify(run.output, null, 2)));
}

export async function cancel(session: Session, id: string): Promise<void> {
  const { run } = await session.api.mutate<{ run: Run }>('runCancel', { id }, `run { ${RUN} }`);
  session.answer(
    run,
    run.status === 'RUNNING'
      ? 'It will end once a worker takes it over.'
      : `The run is ${run.status.toLowerCase()}.`,
  );
}

export async function readRun<T = Run>(session: Session, id: string, selection: string): Promise<T> {
  const run = await session.api.query<T | null>(`query ($id: ID!) { run(id: $id) { ${selection} } }`, { id });
  if (run) return run;
  throw CliError.of('RUN_NOT_FOUND', 'There is no run with this id.');
}

/** The log from its start until the run ends, with nothing lost or repeated across a restart of the server. */
export async function* logOf(session: Session, id: string): AsyncGenerator<string> {
  let after = 0;
  for await (const chunk of session.api.subscribe<{ position: number; text: string }>(RUN_LOGS, () => ({
    id,
    after,
  }))) {
    after = chunk.position;
    yield chunk.text;
  }
}

async function showLog(session: Session, id: string): Promise<void> {
  let lastText = '\n';
  for await (const text of logOf(session, id)) session.progress(plain((lastText = text)));
  if (!lastText.endsWith('\n')) session.progress('\n');
}

async function announceApprovals(session: Session, id: string): Promise<void> {
  const announced = new Set<string>();
  for await (const { pendingApprovals } of session.api.subscribe<Waiting>(RUN_UPDATES, { id })) {
    for (const approval of pendingApprovals.filter((each) => !announced.has(each.id))) {
      announced.add(approval.id);
      session.progress(
        color.yellow(plain(`${approval.uses} waits for a decision: pawl approvals show ${approval.id}\n`)),
      );
    }
  }
}
