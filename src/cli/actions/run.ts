import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { color, plain } from '../terminal.js';

interface Run {
  id: string;
  status: string;
  output: unknown;
  error: { code: string; message: string } | null;
  version: { number: number } | null;
}

export interface RunOptions {
  params?: object;
  idempotencyKey?: string;
  wait?: boolean;
}

const RUN = 'id status output error { code message } version { number }';

export async function run(
  session: Session,
  agent: string,
  { wait = true, ...options }: RunOptions,
): Promise<void> {
  const input = { ...options, environment: session.environment, agent };
  const { run } = await session.api.mutate<{ run: Run }>('runDispatch', input, `run { ${RUN} }`);
  if (!wait) return session.answer(run, run.id);
  session.progress(color.dim(`Run ${run.id}${run.version ? `, on v${run.version.number}` : ''}\n`));
  await follow(session, run.id);
}

/** Shows the log as it is written, and then the result. */
export async function follow(session: Session, id: string): Promise<void> {
  let lastText = '\n';
  for await (const { text } of session.api.subscribe<{ text: string }>(
    'subscription ($id: ID!) { runLogs(id: $id) { text } }',
    { id },
  )) {
    session.progress(plain((lastText = text)));
  }
  if (!lastText.endsWith('\n')) session.progress('\n');
  const run = await session.api.query<Run>(`query ($id: ID!) { run(id: $id) { ${RUN} } }`, { id });
  if (run.status !== 'SUCCEEDED')
    throw new CliError([
      run.error ?? { code: run.status, message: `The run is ${run.status.toLowerCase()}.` },
    ]);
  session.answer(run, run.output === null ? '' : JSON.stringify(run.output, null, 2));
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
