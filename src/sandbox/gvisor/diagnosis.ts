import { execFile, type ExecFileException } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import which from 'which';
import { SandboxUnavailableError } from '../sandbox.js';

/** Pawl caps a sandbox's memory itself, and the guest's only network is its own loopback. */
export const ISOLATION_FLAGS = ['--network=none', '--ignore-cgroups'];

export async function findRunsc(): Promise<string> {
  if (process.platform !== 'linux') throw new SandboxUnavailableError('gVisor needs Linux.');
  const found = await which('runsc', { nothrow: true });
  if (!found) throw new SandboxUnavailableError('gVisor is not installed. Install it: apt-get install runsc');
  if (process.getuid?.() === 0) return found;
  throw new SandboxUnavailableError('gVisor needs root. Start this worker as root, or unset PAWL_SANDBOX.');
}

/** Says which gVisor works here, or throws with the cause and its remedy. */
export async function checkRunsc(): Promise<string> {
  const runsc = await findRunsc();
  const state = await mkdtemp(join(tmpdir(), 'pawl-runsc-'));
  const ask = (...args: string[]) => promisify(execFile)(runsc, args, { cwd: '/' });
  try {
    await ask(`--root=${state}`, ...ISOLATION_FLAGS, 'do', '/bin/true');
    return `${(await ask('--version')).stdout.split('\n')[0]} can start a sandbox.`;
  } catch (error) {
    const { stderr, code, signal } = error as ExecFileException;
    throw diagnose(stderr || `It ended with ${code ?? signal}.`);
  } finally {
    await rm(state, { recursive: true, force: true });
  }
}

/** Why runsc made no sandbox, from what it said. */
export function diagnose(said: string): SandboxUnavailableError {
  return new SandboxUnavailableError(
    `gVisor could make no sandbox (${said.trim()}). It needs util-linux, and permission to make namespaces and mounts and to trace its own processes. In Docker, that is \`--privileged\`.`,
  );
}
