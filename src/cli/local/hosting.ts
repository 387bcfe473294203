import { chmod, mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { validate as isUuid } from 'uuid';
import { Line, type Notice, type ReplayRequest, type RunRequest } from '../../local/pure.js';
import { FILES_FOLDER } from '../../versions/params/value.js';
import { CliError, EXIT } from '../cli-error.js';
import type { Session } from '../session.js';
import type { WorkingCopy } from './working-copy.js';

type Launch = Extract<Notice, { type: 'launch' }>;

export interface Hosting {
  path: string;
  request: RunRequest | ReplayRequest;
  onTerminal: boolean;
  inspectPort?: number;
  /** Hangs up, which ends the agent. */
  signal: AbortSignal;
  onNotice?: (notice: Notice) => void;
}

/** Starts the working copy whenever the server asks for it, until the server says that its work has ended. */
export async function host(
  session: Session,
  copy: WorkingCopy,
  { path, request, signal, onNotice, ...manner }: Hosting,
): Promise<Extract<Notice, { type: 'ended' }>> {
  const socket = await session.api.connect(path);
  let guests: Promise<unknown> = Promise.resolve();
  try {
    signal.throwIfAborted();
    return await new Promise((resolve, reject) => {
      const line: Line<Notice, Hosting['request']> = new Line(socket, (notice) => {
        onNotice?.(notice);
        if (notice.type === 'ended') resolve(notice);
        if (notice.type === 'refused') reject(new CliError(notice.faults));
        if (notice.type !== 'launch') return;
        const wire = line.channel(notice.channel);
        const guest = { ...copy, ...notice, ...manner };
        const start = (): Promise<number> => copy.machine.run({ readable: wire, writable: wire }, guest);
        guests = guests
          .then(() => (wire.destroyed ? null : withFileFolders(notice, start)))
          .catch(reject)
          .finally(() => wire.end());
      });
      line.closed.addEventListener('abort', () =>
        reject(
          CliError.of(
            'UNREACHABLE',
            'The connection to the server has ended, and so has the run.',
            EXIT.connection,
          ),
        ),
      );
      signal.addEventListener('abort', () => reject(signal.reason as Error));
      line.say(request);
    });
  } finally {
    socket.terminate();
    await guests;
  }
}

/** A file has the path that it has in a sandbox. Only this user can read it, and only while the agent runs. */
async function withFileFolders<T>({ fileIds }: Launch, work: () => Promise<T>): Promise<T> {
  const folders = fileIds.filter((id) => isUuid(id)).map((id) => join(FILES_FOLDER, id));
  if (folders.length > 0 && (await mkdir(FILES_FOLDER, { recursive: true })))
    await chmod(FILES_FOLDER, 0o1777);
  for (const folder of folders) {
    await rm(folder, { recursive: true, force: true });
    await mkdir(folder, { mode: 0o700 });
  }
  return work().finally(() =>
    Promise.all(folders.map((folder) => rm(folder, { recursive: true, force: true }))),
  );
}
