import { execFile, type ExecFileException } from 'node:child_process';
import { promisify } from 'node:util';
import { DomainError, MIB } from '../platform/index.js';

const TIMEOUT_MS = 15 * 60 * 1000;

/** Runs pip or npm against the outside index. This is the only step that does, and it installs nothing. */
export async function askUpstream(
  program: string,
  args: string[],
  cwd: string,
  env: NodeJS.ProcessEnv,
): Promise<string> {
  try {
    return (await promisify(execFile)(program, args, { cwd, env, timeout: TIMEOUT_MS, maxBuffer: 256 * MIB }))
      .stdout;
  } catch (error) {
    const { stderr = '' } = error as ExecFileException;
    const said = stderr
      .replace(/\/\/[^/\s]+@/g, '//***@')
      .trim()
      .slice(-1500);
    throw new DomainError('DOWNLOAD_FAILED', `The packages could not be fetched. ${said}`, {
      field: 'specs',
    });
  }
}
