import { DomainError } from '../platform/index.js';
import type { FileTree } from '../platform/storage/index.js';
import type { Runtime } from '../runtimes/index.js';
import type { WorkFolder } from './sandbox.js';

export interface DownloadSpec {
  runtime: Runtime;
  /** What is in the working folder at the start. */
  files: FileTree;
  /** Laid over the operator's own settings for pip and npm. An undefined one is unset. */
  variables: Record<string, string | undefined>;
}

/** A working folder, and the programs that can be run in it. Each of those gives what it printed. */
export interface DownloadFolder extends WorkFolder {
  /** `onLine` gets each line of its output and of its errors, as it comes. */
  installer(args: string[], onLine?: (line: string) => void): Promise<string>;
  interpreter(args: string[]): Promise<string>;
}

/**
 * A driver's toolchain with a way to the outside index, since pip and npm choose files for the interpreter that runs them.
 * It need be no sandbox, and may see the index's credentials. So it serves only an admin, and must run no package's code.
 */
export abstract class Downloader {
  abstract withFolder<T>(spec: DownloadSpec, use: (folder: DownloadFolder) => Promise<T>): Promise<T>;
}

export const DOWNLOAD_TIMEOUT_MS = 15 * 60 * 1000;

/** Quotes the end of an installer's errors, without any credentials. */
export function downloadFailed(errors: string): DomainError {
  const said = errors
    .replace(/^npm http .*\n/gm, '')
    .replace(/\/\/[^/\s]+@/g, '//***@')
    .trim()
    .slice(-1500);
  return new DomainError('DOWNLOAD_FAILED', `The packages could not be fetched. ${said}`, { field: 'specs' });
}
