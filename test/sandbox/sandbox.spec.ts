import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM } from '../support/warm.js';

const LIMITS = {
  PAWL_RUN_MEMORY_MIB: '256',
  PAWL_RUN_SCRATCH_MIB: '8',
  PAWL_MAX_LOG_MIB: '1',
  PAWL_RUN_PROCESSES: '32',
};

describe.each(['cold', 'warm'])('in a %s sandbox', (mode) => {
  const useServer = (variables: object) => {
    const server = usePawl({ variables: { ...variables, ...(mode === 'cold' && { PAWL_WARM_MIB: '0' }) } });
    beforeAll(() => insistOnWarm(server));
    return server;
  };
  const pawl = useServer(LIMITS);
  const python = async (code: string, params?: object) =>
    (await pawl.deployed({ 'agent.py': `import pawl, os, sys\n${code}` })).run(params);
  const node = async (code: string, params?: object) =>
    (await pawl.deployed({ 'agent.ts': `import * as pawl from 'pawl/agent';\n${code}` })).run(params);

  it('an agent is process 2, with its params and nothing else open', async () => {
    const descriptors =
      '[n for n in range(1024) if os.path.exists(path := f"/proc/self/fd/{n}") and os.readlink(path) != "/dev/null"]';
    expect(
      await python(`pawl.output([${IS_WARM.python}, os.getpid(), pawl.params, sys.argv, ${descriptors}])`, {
        a: [1.5, 'é', null],
      }),
    ).toMatchObject({
      output: [mode === 'warm', 2, { a: [1.5, 'é', null] }, ['/agent/agent.py'], [1, 2, 3]],
    });
    expect(
      await node(`pawl.output([${IS_WARM.node}, process.pid, pawl.params, process.argv.length])`, { a: 1 }),
    ).toMatchObject({
      output: [mode === 'warm', 2, { a: 1 }, 2],
    });
  });

  describe('an agent cannot', () => {
    let visits = 0;
    const listener = useHttpServer((_, response) => response.end(`${++visits}`));

    it("read the server's environment", async () => {
      process.env.SERVER_SECRET = 'server-secret';
      const { output } = await python(`
def environment(pid):
    try:
        return open(f"/proc/{pid}/environ").read()
    except PermissionError:
        return ""
pawl.output([dict(os.environ), [environment(name) for name in os.listdir("/proc") if name.isdigit()]])`);
      expect(output).toMatchObject([
        { HOME: '/tmp' },
        expect.arrayContaining([expect.stringContaining('HOME=/tmp')]),
      ]);
      const inNode = (await node('pawl.output({ ...process.env })')).output;
      expect(inNode).toMatchObject({ HOME: '/tmp' });
      expect(JSON.stringify([output, inNode])).not.toMatch(/server-secret|TEST_DATABASE_URL/);
    });

    it("see the server's files or its data folder", async () => {
      const planted = join(pawl.dataDir, 'planted');
      writeFileSync(planted, '');
      const paths = [planted, join(ROOT, 'package.json'), '/etc/shadow', '/agent/agent.py'];
      expect(
        await python('pawl.output([os.path.exists(path) for path in pawl.params["paths"]])', { paths }),
      ).toMatchObject({ output: [false, false, false, true] });
    });

    it("see or signal another run's files, sockets, terminals or processes, while it is alive or afterwards", async () => {
      const agent = await pawl.deployed({
        'agent.py': `
import os, pawl, signal, socket, time
pawl.output([os.listdir(folder) for folder in ("/tmp", "/dev/shm", "/dev/pts")] + [[name for name in os.listdir("/proc") if name.isdigit() and name != "1"]])
for folder in ("/tmp", "/dev/shm"):
    open(f"{folder}/mine", "w").close()
os.openpty()
port, name = socket.socket(), socket.socket(socket.AF_UNIX)
port.bind(("127.0.0.1", 8000))
name.bind("\\0mine")
os.kill(0, signal.SIGWINCH)
signal.signal(signal.SIGWINCH, lambda *_: os._exit(1))
print("written")
time.sleep(pawl.params["seconds"])`,
      });
      const alone = { output: [[], ['.pawl-launch.json'], ['ptmx'], ['2']] };
      const { run } = await agent.dispatch({ params: { seconds: 600 } });
      await until(async () => (await pawl.run(run.id)).logText);
      expect(await agent.run({ seconds: 0 })).toMatchObject(alone);
      await pawl.must('runCancel', { id: run.id });
      expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'CANCELLED' });
      expect(await agent.run({ seconds: 0 })).toMatchObject(alone);
    });

    it('kill its process 1, which reaps what it leaves behind', async () => {
      const { output } = await python(`
import contextlib, signal, time
for number in signal.SIGINT, signal.SIGTERM, signal.SIGKILL:
    with contextlib.suppress(PermissionError):
        os.kill(1, number)
if os.fork() == 0:
    os._exit(os.fork() and 0)
os.wait()
while len([name for name in os.listdir("/proc") if name.isdigit() and int(name) > 2]):
    time.sleep(0.01)
pawl.output("alive")`);
      expect(output).toBe('alive');
    });

    it('reach a listener on the loopback of the host', async () => {
      const run = await node(`await fetch(pawl.params.url as string)`, { url: listener.url });
      expect(run).toMatchObject({
        error: { code: 'AGENT_ERROR' },
        logText: expect.stringContaining('ECONNREFUSED'),
      });
      expect(await (await fetch(listener.url)).text()).toBe('1');
    });

    it('write outside its scratch folder, fill the disk, or hold a capability', async () => {
      const { output } = await python(`
def outcome(path, size=1):
    try:
        with open(path, "wb") as file:
            file.write(b"x" * size)
    except OSError as error:
        return error.strerror
    return "written"
status = dict(line.split(":\\t") for line in open("/proc/self/status").read().splitlines() if ":\\t" in line)
capabilities = sum(int(status[name], 16) for name in ("CapEff", "CapPrm", "CapAmb"))
pawl.output([outcome("/tmp/a"), outcome("/tmp/b", 9 << 20), [outcome(path) for path in ("/run/code/x", "/etc/x", "/x", "/usr/lib/x", "/pawl/x")], capabilities, status["NoNewPrivs"], os.getuid() > 0])`);
      expect(output).toEqual([
        'written',
        'No space left on device',
        Array(5).fill('Read-only file system'),
        0,
        '1',
        true,
      ]);
    });

    it('make a user namespace, trace a process, or hold memory that nothing counts', async () => {
      const { output } = await python(`
import ctypes, errno
libc = ctypes.CDLL(None, use_errno=True)
outcome = lambda result: errno.errorcode[ctypes.get_errno()] if result == -1 else "allowed"
NEW_USER, TRACE_ME, IO_URING_SETUP, CLONE3 = 0x10000000, 0, 425, 435
stack = ctypes.create_string_buffer(1 << 16)
pawl.output([
    outcome(libc.unshare(NEW_USER)),
    outcome(libc.clone(libc._exit, ctypes.c_void_p(ctypes.addressof(stack) + len(stack)), NEW_USER, 0)),
    outcome(libc.ptrace(TRACE_ME, 0, 0, 0)),
    outcome(libc.syscall(CLONE3, 0, 0)),
    outcome(libc.syscall(IO_URING_SETUP, 0, 0)),
    outcome(libc.memfd_create(b"", 0)),
    outcome(libc.shmget(0, 4096, 0o600)),
])`);
      expect(output).toEqual(['EPERM', 'EPERM', 'EPERM', 'ENOSYS', 'ENOSYS', 'ENOSYS', 'ENOSYS']);
      expect(await node("require('node:child_process').execSync('unshare --user true')")).toMatchObject({
        logText: expect.stringContaining('Operation not permitted'),
      });
    });
  });

  describe('a runaway ends with the right code, while the server keeps answering', () => {
    afterEach(async () => expect((await fetch(`${pawl.url}/healthz`)).status).toBe(200));
    const forks = (before: string, each: string, seconds: number) =>
      python(
        `import time\n${before}\nfor _ in range(4):\n    if os.fork() == 0:\n        ${each}\n        time.sleep(${seconds})\n        os._exit(0)\nos.wait()`,
      );

    it.each([
      ['Python', () => python('hog = []\nwhile True: hog.append(bytearray(1 << 24))')],
      ["Node's heap", () => node('const hog = []; for (;;) hog.push(new Array(1e6).fill(1.5));')],
      ["Node's buffers", () => node('const hog = []; for (;;) hog.push(Buffer.alloc(1 << 24, 1));')],
      ['processes that are each under the limit', () => forks('', 'hog = b"x" * (100 << 20)', 100)],
      [
        'processes that hide their memory',
        () => forks('import ctypes; ctypes.CDLL(None).prctl(4, 0)', 'hog = b"x" * (100 << 20)', 100),
      ],
      [
        'a shared mapping',
        () =>
          python(
            'import mmap, time\nhog = mmap.mmap(-1, 300 << 20)\nfor _ in range(300): hog.write(b"x" * (1 << 20))\ntime.sleep(100)',
          ),
      ],
    ])('a memory hog in %s', async (_, run) => {
      expect(await run()).toMatchObject({ status: 'FAILED', error: { code: 'OUT_OF_MEMORY' } });
    });

    it('but pages that forks share count once', async () => {
      expect(await forks('shared = b"x" * (100 << 20)', 'pass', 1)).toMatchObject({ status: 'SUCCEEDED' });
    });

    it('a burst of forks', async () => {
      const run = await python(
        'import time\nfor count in range(100):\n    if os.fork() == 0:\n        time.sleep(60)\n        os._exit(0)\n    print(count)',
      );
      expect(run.error).toEqual({ code: 'AGENT_ERROR', message: expect.stringContaining('BlockingIOError') });
      expect(run.logText).not.toContain('\n32\n');
    });

    it('a log flood keeps its head and its tail', async () => {
      const { status, logText } = await python(
        'print("first")\nfor _ in range(50_000): print("x" * 999)\nprint("last")',
      );
      expect(status).toBe('SUCCEEDED');
      expect(logText).toMatch(/^first\n[x\n]+\[pawl: \d+ bytes dropped over the log limit]\n[x\n]+last\n$/);
      expect(logText.length).toBeLessThan(2 ** 20 + 100);
    });

    describe('with a short time limit, and the default for memory', () => {
      const hasty = useServer({ PAWL_RUN_TIMEOUT_SECONDS: '2' });

      it("Node's heap is given most of the memory limit, so that it collects garbage in time", async () => {
        const code = "console.log(require('node:v8').getHeapStatistics().heap_size_limit >> 20)";
        const heapMib = Number((await (await hasty.deployed({ 'agent.ts': code })).run()).logText);
        expect(heapMib).toBeGreaterThanOrEqual(768);
        expect(heapMib).toBeLessThan(1024);
      });

      it.each([
        {
          'agent.py':
            'import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nprint("no newline", end="")\nwhile True: pass',
        },
        { 'agent.ts': 'process.stdout.write("no newline"); for (;;);' },
      ])('an endless loop, whose last words are kept (%#)', async (files) => {
        expect(await (await hasty.deployed(files as any)).run()).toMatchObject({
          error: { code: 'TIMEOUT' },
          logText: 'no newline',
        });
      });
    });
  });

  describe('what an agent leaves', () => {
    const lines = Array.from({ length: 20_000 }, (_, n) => `line ${n}\n`).join('');

    it('has all 20,000 lines printed just before exit, in order across both streams', async () => {
      const inPython = await python(
        'for n in range(20_000): print("line", n, file=sys.stderr if n % 2 else sys.stdout)\nos._exit(0)',
      );
      const inNode = await node(
        'for (let n = 0; n < 20_000; n++) console[n % 2 ? "error" : "log"](`line ${n}`);\nprocess.exit(0);',
      );
      expect([inPython.logText, inNode.logText]).toEqual([lines, lines]);
    });

    it.each([
      [
        'a thread and an exit handler',
        'import atexit, threading\natexit.register(print, "b")\nthreading.Timer(0.05, print, "a").start()',
      ],
      ['a finalizer', 'class Last:\n    def __del__(self): print("a\\nb")\nlast = Last()'],
      ['a buffer that it never flushed', 'out = open(1, "w", closefd=False)\nout.write("a\\nb\\n")'],
      [
        'its process, after a fork of it has ended',
        'if os.fork():\n    os.wait()\n    print("b")\nelse:\n    print("a")',
      ],
      [
        'a pool of processes',
        'import multiprocessing\nwith multiprocessing.Pool(2) as pool: print(*pool.map(str.lower, "AB"), sep="\\n")',
      ],
    ])('has what Python printed from %s', async (_, code) => {
      expect(await python(code)).toMatchObject({ status: 'SUCCEEDED', logText: 'a\nb\n' });
    });

    it("has what Node's exit listeners did", async () => {
      expect(
        await node("process.on('exit', () => { console.log('last'); process.exitCode = 4; });"),
      ).toMatchObject({
        logText: 'last\n',
        error: { message: 'It exited with code 4.' },
      });
      expect((await node('await new Promise(() => {});')).error.message).toBe('It exited with code 13.');
    });

    it('ends with its first process, whatever that left running', async () => {
      const run = await python('import subprocess as s\ns.Popen(["sleep", "600"], start_new_session=True)');
      expect(run.status).toBe('SUCCEEDED');
    });

    it('is killed if it says that it has ended, and goes on', async () => {
      const run = await python(
        `import time\npawl.output(1)\nos.write(3, b'{"type":"exit"}\\n')\ntime.sleep(600)`,
      );
      expect(run).toMatchObject({ status: 'SUCCEEDED', output: 1 });
    });

    it('keeps its result when its log and output hold what PostgreSQL text cannot', async () => {
      const run = await python('sys.stdout.buffer.write(b"a\\0b\\xffc")\npawl.output({"nul\\0": "\\ud800"})');
      expect(run).toMatchObject({ logText: 'a\0b\uFFFDc', output: { 'nul\0': '\ud800' } });
    });

    it.each([
      ['pawl.output({"a": [float("nan")]})', 'output.a[0]'],
      ['pawl.output({"id": 2**60})', 'output.id'],
      ['pawl.output("x" * (5 << 20))', '4 MiB'],
    ])('refuses %s by name', async (code, named) => {
      expect((await python(code)).error).toEqual({
        code: 'OUTPUT_INVALID',
        message: expect.stringContaining(named),
      });
    });

    it("names the agent's own file and line when it throws, and otherwise its exit code", async () => {
      expect((await python('raise ValueError("no")')).error.message).toBe(
        'ValueError: no (agent.py, line 2)',
      );
      expect((await node('type T = 1;\nthrow new RangeError("no");')).error.message).toBe(
        'RangeError: no (agent.ts, line 3)',
      );
      expect((await python('sys.exit(3)')).error.message).toBe('It exited with code 3.');
      expect((await python('os.kill(os.getpid(), 15)')).error.message).toBe('It exited with code 143.');
    });
  });
});
