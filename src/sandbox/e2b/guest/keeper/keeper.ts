// Runs in E2B's machine, as root and outside the jail. It starts that, carries its stdin and stdout, and caps its memory.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { setTimeout as delay } from 'node:timers/promises';
import { privateBytes, residentBytes } from '../../../machine/memory/usage.js';
import { FarEnd } from '../../link/far-end.js';

const WATCH_MS = 50;
/** bubblewrap's own, and the relay. */
const PAWLS_PROCESSES = 2;

const { PAWL_JAIL: script = '', PAWL_MEMORY_BYTES: memoryBytes, PATH } = process.env;
const jail = spawn('bash', ['-c', script], { env: { PATH }, stdio: ['pipe', 'pipe', 'pipe', 'pipe'] });
const link = new FarEnd(
  { readable: process.stdin, writable: process.stdout },
  { readable: jail.stdout, writable: jail.stdin },
);

/** Kills the jail if it does. */
async function runsOutOfMemory(): Promise<boolean> {
  // Until the relay speaks, the jail's first process may still see the machine's own /proc.
  const [described] = await Promise.all([text(jail.stdio[3] as Readable), once(jail.stdout, 'data')]);
  const [, first] = /"child-pid": (\d+)/.exec(described) ?? [];
  const isOver = async (measure: typeof residentBytes): Promise<boolean> =>
    (await measure(`/proc/${first}/root/proc`, PAWLS_PROCESSES)) > Number(memoryBytes);
  for (; jail.exitCode === null && jail.signalCode === null; await delay(WATCH_MS))
    if ((await isOver(residentBytes)) && (await isOver(privateBytes))) return jail.kill('SIGKILL');
  return false;
}

let ranOutOfMemory = false;
void runsOutOfMemory().then((found) => (ranOutOfMemory = found));
const [errors] = await Promise.all([text(jail.stderr), once(jail, 'close')]);
link.end({ ranOutOfMemory, errors: errors.slice(-2000) });
