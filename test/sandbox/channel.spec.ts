import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { join } from 'node:path';
import { PassThrough, type Duplex } from 'node:stream';
import { sha256 } from '../../src/platform/index.js';
import { writeTree } from '../../src/platform/storage/index.js';
import { Runtime } from '../../src/runtimes/index.js';
import { ChannelGuest } from '../../src/sandbox/channel/channel-guest.js';
import { encode, Kind, numbers } from '../../src/sandbox/channel/frames.js';
import { LAUNCHER, readRelay, readRelayedKit } from '../../src/sandbox/channel/programs.js';
import { Relay } from '../../src/sandbox/channel/relay.js';
import { GuestRun } from '../../src/sandbox/guest-run.js';
import { LOST } from '../../src/sandbox/guest.js';
import type { Launch } from '../../src/sandbox/index.js';
import { folderOf } from '../support/folders.js';
import { until } from '../support/until.js';

const RESOURCES = { memoryMib: 0, processes: 0, scratchMib: 0 };

/** A guest with no sandbox, whose relay is in this process. */
async function guestOf(runtime: Runtime, code: string, more: Partial<Launch> = {}) {
  const entry = runtime === Runtime.PYTHON ? 'agent.py' : 'agent.mjs';
  const [kit, folder] = [folderOf(), folderOf({ [entry]: code })];
  await writeTree(kit, (await readRelayedKit(runtime)).files);
  const [up, down] = [new PassThrough(), new PassThrough()];
  const relay = new Relay({ readable: down, writable: up });
  const variables = {
    PATH: process.env.PATH,
    KIT: kit,
    PAWL_GUEST_CODE: folder,
    PAWL_GUEST_LAUNCH_FILE: join(kit, 'launch.json'),
    PAWL_GUEST_PORT: `${await relay.listen(['tcp', '127.0.0.1', 0])}`,
  };
  const interpreter = runtime === Runtime.PYTHON ? ['python3', '-u'] : [process.execPath];
  void relay.run({ command: [...interpreter, join(kit, LAUNCHER[runtime])], folder, variables });
  const guest = await ChannelGuest.open({ readable: up, writable: down }, () => undefined);
  const seen = { log: '' };
  const outcome = new GuestRun(guest, RESOURCES, {
    isResting: () => guest.isResting(),
    capMemory: async () => async () => undefined,
  }).start({
    ...{ entry, params: { a: 1 }, run: {}, timeoutMs: 60_000, maxOutputBytes: 1 << 20 },
    onLog: (chunk) => (seen.log += chunk),
    ...more,
  });
  return { guest, outcome, seen };
}

const DIAL = `import hashlib, os, pawl, socket, sys, threading
dial = lambda: socket.create_connection(("127.0.0.1", int(os.environ["PAWL_GUEST_PORT"])))\n`;

it.each([
  [
    Runtime.PYTHON,
    'import pawl\nprint("x" * 2_000_000, file=open("/dev/stdout", "w"), end="", flush=True)\npawl.output(pawl.params)',
  ],
  [
    Runtime.NODE,
    'const pawl = await import(`${process.env.KIT}/agent.js`);\nprocess.stdout.write("x".repeat(2e6));\npawl.output(pawl.params);',
  ],
])('carries the launch, the whole log and the result of %s', async (runtime, code) => {
  const { outcome, seen } = await guestOf(runtime, code);
  expect(await outcome).toEqual({ output: { a: 1 } });
  expect(seen.log).toHaveLength(2_000_000);
});

it('lets a connection that nobody reads hold up no other, and fill no memory', async () => {
  const download = randomBytes(5 << 20);
  const accepted: any[] = [];
  const code = `${DIAL}
stuck, other = dial(), dial()
threading.Thread(target=stuck.sendall, args=[bytes(50 << 20)], daemon=True).start()
pawl.output([hashlib.sha256(other.makefile("rb").read()).hexdigest(), other.getsockname()[1]])`;
  const onConnection = (socket: Duplex) => accepted.push(socket) === 2 && socket.end(download);
  const { outcome } = await guestOf(Runtime.PYTHON, code, { onConnection });
  expect(await outcome).toEqual({ output: [sha256(download), accepted[1].remotePort] });
  expect(accepted[0].readableLength).toBeLessThan(1 << 20);
});

it('delivers each message ahead of the request that was sent after it', async () => {
  const code = `${DIAL}
line = dial()
for n in range(2000):
    os.write(3, b'{"type":"tape"}\\n')
    line.send(b".")
line.recv(1)`;
  let [messages, bytes, overtaken] = [0, 0, 0];
  const { outcome } = await guestOf(Runtime.PYTHON, code, {
    recorder: { open: () => null, connect: () => undefined, take: () => void messages++ },
    onConnection: (socket) =>
      socket.on('data', ({ length }) => {
        if ((bytes += length) > messages) overtaken++;
        if (bytes === 2000) socket.write('.');
      }),
  });
  await outcome;
  expect([bytes, overtaken]).toEqual([2000, 0]);
});

it('says whether the guest is at rest, and keeps its last words when it is killed', async () => {
  let line: Duplex | undefined;
  const stop = new AbortController();
  const { guest, outcome, seen } = await guestOf(
    Runtime.PYTHON,
    `${DIAL}dial().recv(1)\nprint("working", end="")\nwhile True: pass`,
    { onConnection: (socket) => (line = socket), signal: stop.signal },
  );
  await until(async () => line && (await guest.isResting()));
  line!.write('.');
  expect(await guest.isResting()).toBe(false);
  await until(() => seen.log);
  stop.abort(new Error('Cancelled.'));
  await expect(outcome).rejects.toThrow('Cancelled.');
  expect(seen.log).toBe('working');
});

describe("over a process's stdin and stdout", () => {
  async function relayed(script: string) {
    const folder = folderOf();
    await writeTree(folder, (await readRelay()).files);
    const plan = { addresses: [], command: ['/bin/sh', '-c', script], folder, variables: {} };
    const child = spawn(process.execPath, [join(folder, 'relay.js'), JSON.stringify(plan)]);
    const exited = once(child, 'exit').then(() => undefined);
    return {
      child,
      opening: ChannelGuest.open({ readable: child.stdout, writable: child.stdin }, () => exited),
    };
  }

  it('says why a launcher never became ready', async () => {
    await expect((await relayed('echo no interpreter >&2; exit 1')).opening).rejects.toThrow(
      'no interpreter',
    );
  });

  it('ends the guest when the host hangs up', async () => {
    const { child, opening } = await relayed('echo >&3; read launch <&3');
    const guest = await opening;
    guest.log.resume();
    child.stdin.end();
    expect(await guest.ended).toBe(LOST);
  });
});

const frame = (kind: number, id: number, payload: Buffer = Buffer.alloc(0)) => encode({ kind, id, payload });

it.each([
  ['an endless frame', [Buffer.alloc(9, 0xff)]],
  ['an unknown kind', [frame(99, 0)]],
  ['a payload that is cut short', [frame(Kind.OPEN, 2)]],
  ['a stream that is opened twice', [frame(Kind.OPEN, 1, numbers(1, 2))]],
  ['more than a window', Array(20).fill(frame(Kind.DATA, 1, Buffer.alloc(60_000)))],
  ['data after the end', [frame(Kind.END, 1), frame(Kind.DATA, 1, numbers(1))]],
])('tears down a guest whose relay sends %s', async (_, frames) => {
  const wire = { readable: new PassThrough(), writable: new PassThrough().resume() };
  const tearDown = vi.fn();
  wire.readable.write(frame(Kind.READY, 0));
  const guest = await ChannelGuest.open(wire, tearDown);
  guest.listener.on('connection', () => undefined);
  for (const each of frames) wire.readable.write(each);
  await until(() => tearDown.mock.calls.length);
  guest.log.resume();
  expect(await guest.ended).toBe(137);
});
