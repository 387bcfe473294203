import { setTimeout as delay } from 'node:timers/promises';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { CliError, EXIT } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { canAsk } from '../input.js';
import type { Session } from '../session.js';
import { color, plain } from '../terminal.js';
import { logOf, readRun, RUN } from './run-record.js';
import { eventsOf } from './stream.js';
import { Transcript } from './transcript.js';
import { describeWaits, isHeldUp, WAITS, type Waits } from './waits.js';

const RESULT = graphql(
  `query Result($id: ID!) { run(id: $id) { ...Run files(first: 200) { nodes { name param } } } }`,
  [RUN],
);
const STANDING = graphql(`query Standing($id: ID!) { run(id: $id) { ...Waits } }`, [WAITS]);

/** Enough for a short sleep or a quick callback. */
const UNATTENDED_SECONDS = 5;
const POLL_MS = { first: 250, longest: 2000 };

export const MAX_WAIT = [
  '--max-wait <seconds>',
  `exit with ${EXIT.waiting} once the run has been suspended for this long in all, or "forever" (default: ${UNATTENDED_SECONDS}, and forever on a terminal)`,
  (text: string): number => {
    if (text === 'forever') return Infinity;
    if (/^\d{1,9}$/.test(text)) return Number(text);
    throw new InvalidArgumentError('It must be a whole number, or "forever".');
  },
] as const;

/** Shows the log, the stream and the waits as they come, and then the result. */
export async function follow(
  session: Session,
  id: string,
  maxWaitSeconds = canAsk() ? Infinity : UNATTENDED_SECONDS,
): Promise<void> {
  const transcript = new Transcript((text) => session.progress(text));
  const over = new AbortController();
  const showLog = async (): Promise<void> => {
    for await (const text of logOf(session, id)) transcript.log(text);
  };
  const showStream = async (): Promise<void> => {
    for await (const event of eventsOf(session, id)) transcript.event(event);
  };
  const announceWaits = async (): Promise<void> => {
    let announced = new Set<string>();
    for await (const { run, heldMs } of standingsOf(session, id, over.signal)) {
      const lines = new Set(describeWaits(run));
      for (const line of lines) if (!announced.has(line)) transcript.note(line);
      announced = lines;
      if (isHeldUp(run) && heldMs > maxWaitSeconds * 1000) throw stillWaiting(run);
    }
  };
  try {
    await Promise.race([Promise.all([showLog(), showStream()]), announceWaits()]);
  } finally {
    over.abort();
    transcript.endLine();
  }
  await showResult(session, id);
}

/** It polls, because a run hears nothing when a wait of its child, or of the turn before it, begins. */
async function* standingsOf(
  session: Session,
  id: string,
  signal: AbortSignal,
): AsyncGenerator<{ run: Waits; heldMs: number }> {
  let heldMs = 0;
  let lastHeldAt: number | null = null;
  for (let pauseMs = POLL_MS.first; ; pauseMs = Math.min(pauseMs * 1.2, POLL_MS.longest)) {
    await delay(pauseMs, undefined, { signal });
    const run = await session.api.patiently(() => readRun(session, STANDING, { id }));
    signal.throwIfAborted();
    const heldAt = isHeldUp(run) ? performance.now() : null;
    if (heldAt !== null && lastHeldAt !== null) heldMs += heldAt - lastHeldAt;
    lastHeldAt = heldAt;
    yield { run, heldMs };
  }
}

function stillWaiting(run: Waits): CliError {
  const fault = {
    code: 'RUN_WAITING',
    message: `The run is still waiting, and goes on without this command. To follow it again: pawl runs follow ${run.id}`,
    run,
  };
  return new CliError([fault], EXIT.waiting);
}

async function showResult(session: Session, id: string): Promise<void> {
  const { files, ...run } = await readRun(session, RESULT, { id });
  const attached = files.nodes.filter(({ param }) => param === null).map(({ name }) => name);
  if (attached.length > 0)
    session.progress(color.dim(plain(`It attached ${attached.join(', ')}: pawl runs files ${id}\n`)));
  if (run.status !== 'SUCCEEDED')
    throw new CliError([
      run.error ?? { code: run.status, message: `The run is ${run.status.toLowerCase()}.` },
    ]);
  session.answer(run, run.output === null ? '' : plain(JSON.stringify(run.output, null, 2)));
}
