import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { folderOf } from './folders.js';
import { leftovers } from './leftovers.js';
import { until } from './until.js';

export const ROOT = join(import.meta.dirname, '..', '..');
const MAIN = join(ROOT, 'dist', 'src', 'cli', 'main.js');
const ON_A_TERMINAL = [
  'python3',
  '-c',
  'import os, pty, sys; sys.exit(os.waitstatus_to_exitcode(pty.spawn(sys.argv[1:])))',
];

export interface CliOptions {
  cwd?: string;
  env?: Record<string, string | undefined>;
  input?: string;
  /** Another script than this checkout's command. */
  main?: string;
  /** On a terminal, whose screen is `stdout` and whose keyboard is `child.stdin`. */
  terminal?: boolean;
}

/** Starts the built `pawl` command, with none of this machine's stored keys. */
export function spawnPawl(args: string[], options: CliOptions = {}) {
  const { cwd = folderOf(), env, input, main = MAIN, terminal } = options;
  const [program, ...rest] = [...(terminal ? ON_A_TERMINAL : []), process.execPath, main, ...args];
  const child = spawn(program!, rest, {
    cwd,
    env: { ...process.env, XDG_CONFIG_HOME: folderOf(), NO_COLOR: '1', ...env },
  });
  const printed = { stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (printed.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (printed.stderr += text));
  if (!terminal) child.stdin.end(input);
  const ended = once(child, 'close').then(([code]) => ({ code: code as number | null, ...printed }));
  const stop = (signal: NodeJS.Signals = 'SIGTERM') => (child.kill(signal), ended);
  leftovers.file.push(() => stop('SIGKILL'));
  return { child, printed, ended, stop };
}

export const runPawl = (args: string[], options?: CliOptions) => spawnPawl(args, options).ended;

/** Variables under which the command writes the URL of each module that it imports to stdout. */
export function listingImports() {
  const hooks = folderOf({
    'register.mjs': `import { register } from 'node:module'; register('./hooks.mjs', import.meta.url);`,
    'hooks.mjs': `import { writeSync } from 'node:fs';
      export const load = (url, context, next) => (writeSync(1, url + '\\n'), next(url, context));`,
  });
  return { NODE_OPTIONS: `--import ${join(hooks, 'register.mjs')}` };
}

/** Starts `pawl serve` or `pawl dev` in a process of its own, and waits until it is serving. */
export async function spawnServer(args: string[], options?: CliOptions) {
  const server = spawnPawl([...args, '--port', '0'], options);
  const url = await until(() => {
    if (server.child.exitCode !== null) throw new Error(server.printed.stderr);
    return /serving (http:\S+)\/graphql/.exec(server.printed.stdout)?.[1];
  });
  return { ...server, url };
}

/** The command, signed in to a server with that client's key. */
export function cliOf(client: { url: string; key: string | undefined }) {
  const spawn = (args: string[], options: CliOptions = {}) =>
    spawnPawl(args, { ...options, env: { PAWL_URL: client.url, PAWL_KEY: client.key, ...options.env } });
  const run = (args: string[], options?: CliOptions) => spawn(args, options).ended;
  return {
    spawn,
    run,
    json: async (...args: string[]) => JSON.parse((await run([...args, '--json'])).stdout),
  };
}
