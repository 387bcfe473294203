// The guest's end of its channel to the server: one JSON message a line, on file descriptor 3.
import { LAUNCH_FILE } from './layout.js';
import type { Run } from './run.js';

/** To `import` a built-in module, Node first loads every lazy part of it, which takes milliseconds. */
export const builtin: typeof process.getBuiltinModule = process.getBuiltinModule.bind(process);

const { closeSync, existsSync, openSync, readFileSync, readSync, writeSync } = builtin('node:fs');

export const DESCRIPTOR = 3;
const isChild = existsSync(LAUNCH_FILE);

/** What earlier attempts learned from their own machines, and the keys of the run's random streams. */
export interface Opening {
  attempt: number;
  replaying: boolean;
  keys: Record<number, string>;
  tracks: Record<string, number[]>;
  /** In a rehearsal: when the recorded run began. */
  startedAtMs?: number;
  /** In a rehearsal, by file: from each of these positions on, how far away it was in the recorded code. New code was nowhere. */
  shifts?: Record<string, [from: number, by: number | null][]>;
}

interface Launch {
  entry: string;
  args: string[];
  params: Record<string, unknown>;
  model?: string | null;
  run: Run;
  files?: Record<string, string>;
  maxOutputBytes: number;
  niceness?: number;
  tape?: Opening;
}

export let launch: Launch;
if (isChild) launch = JSON.parse(readFileSync(LAUNCH_FILE, 'utf8')) as Launch;

export function refuseOutsideRun(used: string): void {
  if (!launch)
    throw new Error(
      `${used} works only in a run. Start the agent with \`pawl run --local\`, or in a test with runAgent from 'pawl/testing'.`,
    );
}

export function sayReady(): void {
  writeSync(DESCRIPTOR, '\n');
}

function lowerPriority(niceness: number): void {
  const { getPriority, setPriority } = builtin('node:os');
  setPriority(Math.min(getPriority() + niceness, 19));
}

export function awaitLaunch(): Launch {
  const chunks: Buffer[] = [];
  while (chunks.at(-1)?.at(-1) !== 0x0a) {
    const chunk = Buffer.allocUnsafe(64 * 1024);
    const length = readSync(DESCRIPTOR, chunk);
    if (length === 0) process.exit(0);
    chunks.push(chunk.subarray(0, length));
  }
  launch = JSON.parse(Buffer.concat(chunks).toString()) as Launch;
  if (launch.niceness) lowerPriority(launch.niceness);
  const file = openSync(LAUNCH_FILE, 'w', 0o400);
  writeSync(file, JSON.stringify({ ...launch, tape: undefined }));
  closeSync(file);
  return launch;
}

export function writeAll(descriptor: number, bytes: Buffer): void {
  for (let written = 0; written < bytes.length;) {
    try {
      written += writeSync(descriptor, bytes, written);
    } catch (error) {
      // A subprocess that shares the descriptor may have made it non-blocking.
      if ((error as NodeJS.ErrnoException).code !== 'EAGAIN') throw error;
    }
  }
}

export function send(message: object): void {
  if (isChild)
    throw new Error("Only the agent's main thread can set its output. Pass the value back to that one.");
  writeAll(DESCRIPTOR, Buffer.from(`${JSON.stringify(message)}\n`));
}

/** Ends the run well, and lies still until the server kills it. */
export function sayGoodbye(): void {
  send({ type: 'exit' });
  for (const descriptor of [1, 2, DESCRIPTOR]) closeSync(descriptor);
  process.kill(process.pid, 'SIGSTOP');
}
