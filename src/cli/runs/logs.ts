import { setTimeout as delay } from 'node:timers/promises';
import { readAgent } from '../agents/agents.js';
import { examples, RUN_ID } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { color, plain } from '../terminal.js';
import { logOf, readRun } from './run-record.js';

const LOG_TEXT = graphql(`query LogText($id: ID!) { run(id: $id) { logText } }`);
const ENDING = graphql(`query Ending($id: ID!) { run(id: $id) { status error { code message } } }`);
const NEWEST = graphql(`query Newest($environment: String, $name: String!, $first: Int) {
  agent(environment: $environment, name: $name) { runs(first: $first) { nodes { id } } } }`);
const POLL_MS = 1000;
/** How many of the newest runs each poll looks at. */
const WINDOW = 200;

export function addLogsCommand(program: Program): void {
  program
    .command('logs')
    .description("show a run's log, or that of an agent's newest run")
    .argument('<run-or-agent>', "a run's id, or an agent's name")
    .option('-f, --follow', 'go on until the run ends; for an agent, show each new run too')
    .addHelpText('after', examples(`pawl logs ${RUN_ID}`, 'pawl logs triage --follow'))
    .action((target, { follow = false }) => showLogs(new Session(program.opts()), target, follow));
}

async function showLogs(session: Session, target: string, follow: boolean): Promise<void> {
  const isRun = /^[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}$/i.test(target);
  if (follow && !isRun) return followAgent(session, target);
  const [id] = isRun ? [target] : await newestRuns(session, target, 1);
  if (!id) throw CliError.of('RUN_NOT_FOUND', `${target} has not run yet.`);
  if (follow) {
    for await (const text of logOf(session, id)) session.stream({ run: id, text }, plain(text));
  } else {
    const { logText: text } = await readRun(session, LOG_TEXT, { id });
    session.stream({ run: id, text }, plain(text));
  }
}

/** Shows the newest run and every later one, until the process is stopped. Runs overlap, so each line names its own. */
async function followAgent(session: Session, agent: string): Promise<never> {
  let ids = await newestRuns(session, agent, WINDOW);
  let known = new Set(ids.slice(1));
  session.progress(color.dim(`Following the runs of ${agent}. Ctrl-C stops.\n`));
  for (;;) {
    const fresh = ids.filter((id) => !known.has(id));
    if (fresh.length === WINDOW) session.progress(color.yellow('Runs come too fast to show them all.\n'));
    for (const id of fresh.reverse())
      showLines(session, id).catch((error) => session.report(CliError.from(error)));
    known = new Set(ids);
    await delay(POLL_MS);
    ids = await session.api.patiently(() => newestRuns(session, agent, WINDOW));
  }
}

async function showLines(session: Session, id: string): Promise<void> {
  const [{ createInterface }, { Readable }] = await Promise.all([
    import('node:readline'),
    import('node:stream'),
  ]);
  const label = color.dim(id.slice(-8));
  for await (const line of createInterface({ input: Readable.from(logOf(session, id)), crlfDelay: Infinity }))
    session.stream({ run: id, text: `${line}\n` }, `${label}  ${plain(line)}\n`);
  const { status, error } = await readRun(session, ENDING, { id });
  const ending = error ? color.red(plain(`${error.code} ${error.message}`)) : color.dim(status);
  session.stream({ run: id, status, error }, `${label}  ${ending} ${color.dim(`(${id})`)}\n`);
}

async function newestRuns(session: Session, agent: string, count: number): Promise<string[]> {
  const { runs } = await readAgent(session, NEWEST, { name: agent, first: count });
  return runs.nodes.map(({ id }) => id);
}
