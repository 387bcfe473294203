import type { Source } from '../../builds/builder.js';
import { readyNode, readyPython, type Readied } from '../../builds/working-copy.js';
import { Runtime } from '../../runtimes/index.js';
import { LocalMachine } from '../../sandbox/index.js';
import { chooseEntrypoint, readAgentFiles } from '../../versions/agent-files.js';
import { runtimeOf } from '../agents/agent-folder.js';
import { CliError, EXIT } from '../cli-error.js';
import { findFolder, type Upload } from '../folder.js';
import { findEnvironment } from './python.js';

/** The folder's size has been checked, and what a version may hold is a deploy's concern. */
const NO_LIMITS = { maxFiles: Infinity, maxMib: Infinity };

export interface WorkingCopy extends Readied {
  runtime: Runtime;
  /** The file that declares PARAMS. */
  entrypoint: { path: string; text: string };
  machine: LocalMachine;
}

/** Lends a folder's agent, ready to be started on this machine. */
export async function withWorkingCopy<T>(
  { folder, uploads, ...chosen }: { folder: string; uploads: Upload[]; entrypoint?: string; python?: string },
  work: (copy: WorkingCopy) => Promise<T>,
): Promise<T> {
  if (process.platform === 'win32')
    throw CliError.of('UNSUPPORTED', 'On Windows, an agent runs locally inside WSL.', EXIT.usage);
  const code = await findFolder(folder);
  const runtime = Runtime[await runtimeOf(uploads, chosen.entrypoint)];
  const files = readAgentFiles(runtime, uploads, NO_LIMITS);
  const { path } = chooseEntrypoint(runtime, files, chosen.entrypoint);
  const source: Source = { runtime, files, entrypoint: path, lock: null, readsProject: true };
  const machine = await LocalMachine.open(code);
  try {
    const site = { code, build: machine.build, kit: machine.kits[runtime] };
    const readied = await (runtime === Runtime.NODE
      ? readyNode(source, site)
      : readyPython(source, site, chosen.python ?? findEnvironment(code) ?? 'python3'));
    return await work({ ...readied, runtime, entrypoint: { path, text: String(files.get(path)) }, machine });
  } finally {
    await machine.close();
  }
}
