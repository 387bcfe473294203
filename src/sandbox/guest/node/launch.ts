// Greets the server, waits for a launch, and runs its entrypoint as a script.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { Writable } from 'node:stream';
import { awaitLaunch, RunEnding, send, writeAll } from './channel.js';

const CODE = '/agent';
const GATEWAY_PORT = 47100;

/** Opens a port on the sandbox's own loopback, and passes it out. */
async function handOverListener(): Promise<void> {
  const listener = createServer().listen(GATEWAY_PORT, '127.0.0.1');
  await once(listener, 'listening');
  process.send?.('ready', listener);
  await once(process, 'disconnect');
  listener.close();
  process.send = undefined;
}

/** Node's own streams queue what they cannot write at once, and lose it when the agent exits or is killed. */
function makeOutputBlocking(): void {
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
  const [, file, line] = /\/agent\/([^:)\n]+):(\d+)/.exec(error.stack ?? '') ?? [];
  const place = file ? ` (${file}, line ${line})` : '';
  send({ type: 'failure', code, message: `${error.name}: ${error.message.slice(0, 3000)}${place}` });
}

process.umask(0o022);
process.setSourceMapsEnabled(true);
makeOutputBlocking();
await handOverListener();
const { entry, args } = awaitLaunch();
process.argv = [process.execPath, `${CODE}/${entry}`, ...args];
process.on('uncaughtExceptionMonitor', report);
await import(`${CODE}/${entry}`);
