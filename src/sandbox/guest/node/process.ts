// Makes this process fit to run an agent.
import { builtin, sayGoodbye, send, writeAll } from './channel.js';
import { RunEnding } from './errors.js';
import { linkPackages } from './folder.js';
import { CERTIFICATE_FILE, CODE, IS_IN_SANDBOX } from './layout.js';
import { leaveParserUnoptimised } from './wasm.js';

/** It starts Node with what that needs here, even from a parent that passes on no variable. */
const EXECUTABLE = '/pawl/bin/node';
/** A worker thread that was given these would refuse them. */
const DRIVERS_FLAG = /^--(use-openssl-ca$|max-old-space-size=)/;

export function setUpProcess(entry: string, args: string[]): void {
  process.umask(0o022);
  process.setSourceMapsEnabled(true);
  if (builtin('node:fs').existsSync(EXECUTABLE)) process.execPath = EXECUTABLE;
  process.argv = [process.execPath, `${CODE}/${entry}`, ...args];
  process.execArgv = process.execArgv.filter((flag) => !DRIVERS_FLAG.test(flag));
  process.on('uncaughtExceptionMonitor', report);
  if (IS_IN_SANDBOX) linkPackages();
  passOnTrust();
  makeOutputBlocking();
  exitEarly();
  leaveParserUnoptimised();
}

/** This process has a flag for it, since the variable slows a start. */
function passOnTrust(): void {
  if (process.env.SSL_CERT_FILE) process.env.NODE_EXTRA_CA_CERTS ??= CERTIFICATE_FILE;
}

/** Says goodbye once the exit listeners have run. */
function exitEarly(): void {
  const emit = process.emit.bind(process) as (event: string, ...values: unknown[]) => boolean;
  const emitThenTell = (event: string, ...values: unknown[]): boolean => {
    const heard = emit(event, ...values);
    // A package that has wrapped `emit` in turn may have more to do.
    if (
      event === 'exit' &&
      values[0] === 0 &&
      !process.exitCode &&
      (process.emit as unknown) === emitThenTell
    )
      sayGoodbye();
    return heard;
  };
  Object.assign(process, { emit: emitThenTell });
}

/** The first line that a process prints costs many times what the second does. */
export function warmUpConsole(): void {
  const nowhere = new (builtin('node:stream').Writable)({ write: (_chunk, _encoding, done) => done() });
  new console.Console(nowhere).log('', 0);
}

/** Node's own streams queue what they cannot write at once, and lose it when the agent exits or is killed. */
function makeOutputBlocking(): void {
  const { Writable } = builtin('node:stream');
  for (const name of ['stdout', 'stderr']) {
    const stream = new Writable({
      write(chunk: Buffer, _encoding, done) {
        writeAll(1, chunk);
        done();
      },
    });
    Object.defineProperty(process, name, {
      value: Object.assign(stream, { fd: 1, isTTY: false }),
      configurable: true,
    });
  }
}

function report(error: unknown): void {
  if (!(error instanceof Error))
    return send({ type: 'failure', code: 'AGENT_ERROR', message: String(error).slice(0, 3000) });
  const outOfMemory = /allocation failed|failed to allocate memory/i.test(error.message);
  const code = error instanceof RunEnding ? error.runCode : outOfMemory ? 'OUT_OF_MEMORY' : 'AGENT_ERROR';
  const paths = (error.stack ?? '').split(`${CODE}/`).slice(1);
  const [, file, line] =
    paths.map((path) => /^(?!node_modules\/)([^:)\n]+):(\d+)/.exec(path)).find(Boolean) ?? [];
  const place = file ? ` (${file}, line ${line})` : '';
  send({ type: 'failure', code, message: `${error.name}: ${error.message.slice(0, 3000)}${place}` });
}
