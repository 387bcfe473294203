import { basename, resolve } from 'node:path';
import { LOCAL_PATHS, type Notice, type Replayed } from '../../local/pure.js';
import { Runtime } from '../../runtimes/index.js';
import { findKeptEntrypoint, readAgentFolder } from '../agents/agent-folder.js';
import { CliError, EXIT } from '../cli-error.js';
import { follow } from '../runs/follow.js';
import type { Session } from '../session.js';
import { color, plain } from '../terminal.js';
import { host, type Hosting } from './hosting.js';
import { withWorkingCopy, type WorkingCopy } from './working-copy.js';

const ENDING_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const INSPECT_PORT = 9229;

export interface LocalOptions {
  agent?: string;
  entrypoint?: string;
  python?: string;
  inspect?: boolean;
  inspectPort?: number;
  replay?: string;
  params: unknown;
  session?: string;
  maxWait?: number;
}

type Manner = Pick<Hosting, 'inspectPort' | 'signal'>;

export async function runLocally(session: Session, folder: string, options: LocalOptions): Promise<void> {
  const { agent = basename(resolve(folder)), python, replay, inspect } = options;
  const entrypoint = options.entrypoint ?? (await findKeptEntrypoint(session, agent, folder));
  const uploads = await readAgentFolder(session, agent, folder, entrypoint);
  const stopping = new AbortController();
  const stop = (): void => stopping.abort(CliError.of('CANCELLED', 'It was interrupted.', EXIT.interrupted));
  for (const name of ENDING_SIGNALS) process.on(name, stop);
  try {
    await withWorkingCopy({ folder, uploads, entrypoint, python }, (copy) => {
      const inspectPort = options.inspectPort ?? (inspect ? INSPECT_PORT : undefined);
      if (inspectPort !== undefined && copy.runtime !== Runtime.NODE)
        throw CliError.of('USAGE', "--inspect is Node's. In Python, call breakpoint().", EXIT.usage);
      const manner = { inspectPort, signal: stopping.signal };
      return replay === undefined
        ? runAnew(session, copy, { ...options, agent }, manner)
        : replayRun(session, copy, replay, manner);
    });
  } finally {
    for (const name of ENDING_SIGNALS) process.off(name, stop);
  }
}

async function runAnew(
  session: Session,
  copy: WorkingCopy,
  { agent, params, maxWait, ...options }: LocalOptions & { agent: string },
  manner: Manner,
): Promise<void> {
  const { runtime, entry, entrypoint } = copy;
  const { environment } = session;
  let following: Promise<void> | undefined;
  const onNotice = (notice: Notice): void => {
    if (notice.type === 'suspended')
      session.progress(
        color.yellow(
          'A client timed out on an approval. Once that is decided, the agent resumes from its first line.\n',
        ),
      );
    if (notice.type !== 'started') return;
    session.progress(
      color.dim(plain(`Run ${notice.runId}, on this machine: ${copy.interpreter} ${entrypoint.path}\n`)),
    );
    following = follow(session, notice.runId, maxWait);
    following.catch(() => undefined);
  };
  await host(session, copy, {
    ...manner,
    path: LOCAL_PATHS.run,
    request: { environment, agent, runtime, entry, entrypoint, params, session: options.session },
    // The inspector says where it listens before the run has a log.
    onTerminal: process.stdin.isTTY === true || manner.inspectPort !== undefined,
    onNotice,
  });
  // It may still be waiting for its children.
  const interrupted = new Promise<never>((_, reject) =>
    manner.signal.addEventListener('abort', () => reject(manner.signal.reason as Error)),
  );
  await Promise.race([following, interrupted]);
}

async function replayRun(session: Session, copy: WorkingCopy, runId: string, manner: Manner): Promise<void> {
  const { runtime, entry, scripts } = copy;
  session.progress(color.dim(plain(`Replaying run ${runId} from its journal. Nothing is sent.\n`)));
  const request = { runId, runtime, entry, scripts };
  const { replayed } = await host(session, copy, {
    ...manner,
    path: LOCAL_PATHS.replay,
    request,
    onTerminal: true,
  });
  if (replayed) report(session, replayed);
}

function report(session: Session, { ending, stop, nearest, comparison, ...rest }: Replayed): void {
  if (stop) {
    const calls = [
      `It asked for:    ${stop.arguments}`,
      ...(nearest ? [`The journal has: ${nearest.arguments}`] : []),
    ];
    throw CliError.of('REPLAY_STOPPED', [comparison, ...calls].join('\n'));
  }
  session.progress(color.dim(plain(`${comparison}\n`)));
  if (ending && 'error' in ending) throw new CliError([ending.error]);
  const output = ending && 'output' in ending ? ending.output : null;
  session.answer(
    { output, comparison, ...rest },
    output === null ? '' : plain(JSON.stringify(output, null, 2)),
  );
}
