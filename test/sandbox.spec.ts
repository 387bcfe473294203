import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './support/cli.js';
import { useHttpServer } from './support/http.js';
import { usePawl } from './support/pawl.js';
import { until } from './support/until.js';

const pawl = usePawl({
  variables: {
    PAWL_RUN_MEMORY_MIB: '256',
    PAWL_RUN_SCRATCH_MIB: '8',
    PAWL_MAX_LOG_MIB: '1',
    PAWL_RUN_PROCESSES: '32',
  },
});
const python = async (code: string, params?: object) =>
  (await pawl.deployed({ 'agent.py': `import pawl, os, sys\n${code}` })).run(params);
const node = async (code: string, params?: object) =>
  (await pawl.deployed({ 'agent.ts': `import * as pawl from 'pawl/agent';\n${code}` })).run(params);

describe('an agent cannot', () => {
  let visits = 0;
  const listener = useHttpServer((_, response) => response.end(`${++visits}`));

  it("read the server's environment", async () => {
    process.env.SERVER_SECRET = 'server-secret';
    const { output } = await python(`
pids = [name for name in os.listdir("/proc") if name.isdigit()]
pawl.output([dict(os.environ), [open(f"/proc/{pid}/environ").read() for pid in pids if os.access(f"/proc/{pid}/environ", os.R_OK)], len(pids)])`);
    expect(output[0]).toMatchObject({ HOME: '/tmp' });
    expect(output[2]).toBeLessThanOrEqual(3);
    expect(JSON.stringify([output, await node('pawl.output({ ...process.env })')])).not.toMatch(
      /server-secret|TEST_DATABASE_URL/,
    );
  });

  it("see the server's files or its data folder", async () => {
    const planted = join(pawl.dataDir, 'planted');
    writeFileSync(planted, '');
    const paths = [planted, join(ROOT, 'package.json'), '/etc/passwd', '/agent/agent.py'];
    expect(
      await python('pawl.output([os.path.exists(path) for path in pawl.params["paths"]])', { paths }),
    ).toMatchObject({ output: [false, false, false, true] });
  });

  it("see another run's files, while that run is alive or afterwards", async () => {
    const agent = await pawl.deployed({
      'agent.py': `
import os, pawl, time
pawl.output(os.listdir("/tmp") + os.listdir("/dev/shm"))
for folder in ("/tmp", "/dev/shm"):
    open(f"{folder}/mine", "w").close()
print("written")
time.sleep(pawl.params["seconds"])`,
    });
    const { run } = await agent.dispatch({ params: { seconds: 60 } });
    await until(async () => (await pawl.run(run.id)).logText);
    expect(await agent.run({ seconds: 0 })).toMatchObject({ output: [] });
    await pawl.must('runCancel', { id: run.id });
    expect(await agent.run({ seconds: 0 })).toMatchObject({ output: [] });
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
pawl.output([outcome("/tmp/a"), outcome("/tmp/b", 9 << 20), [outcome(path) for path in ("/agent/x", "/x", "/usr/lib/x", "/pawl/x")], int(status["CapEff"], 16), status["NoNewPrivs"]])`);
    expect(output).toEqual([
      'written',
      'No space left on device',
      Array(4).fill('Read-only file system'),
      0,
      '1',
    ]);
  });
});

describe('a runaway ends with the right code, while the server keeps answering', () => {
  afterEach(async () => expect((await fetch(`${pawl.url}/healthz`)).status).toBe(200));

  it.each([
    ['Python', () => python('hog = []\nwhile True: hog.append(bytearray(1 << 24))')],
    ["Node's heap", () => node('const hog = []; for (;;) hog.push(new Array(1e6).fill(1.5));')],
    ["Node's buffers", () => node('const hog = []; for (;;) hog.push(Buffer.alloc(1 << 24, 1));')],
  ])('a memory hog in %s', async (_, run) => {
    expect(await run()).toMatchObject({ status: 'FAILED', error: { code: 'OUT_OF_MEMORY' } });
  });

  it('a burst of forks', async () => {
    const run = await python(
      'import time\nfor count in range(100):\n    if os.fork() == 0:\n        time.sleep(60)\n        os._exit(0)\n    print(count)',
    );
    expect(run.error).toMatchObject({
      code: 'AGENT_ERROR',
      message: expect.stringContaining('BlockingIOError'),
    });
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

  describe('with a short time limit', () => {
    const hasty = usePawl({ variables: { PAWL_RUN_TIMEOUT_SECONDS: '2' } });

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
    expect(
      (
        await python(
          'for n in range(20_000): print("line", n, file=sys.stderr if n % 2 else sys.stdout)\nos._exit(0)',
        )
      ).logText,
    ).toBe(lines);
    expect(
      (
        await node(
          'for (let n = 0; n < 20_000; n++) console[n % 2 ? "error" : "log"](`line ${n}`);\nprocess.exit(0);',
        )
      ).logText,
    ).toBe(lines);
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

  it("names the agent's own file and line when it throws", async () => {
    expect((await python('raise ValueError("no")')).error.message).toBe('ValueError: no (agent.py, line 2)');
    expect((await node('type T = 1;\nthrow new RangeError("no");')).error.message).toBe(
      'RangeError: no (agent.ts, line 3)',
    );
    expect((await python('sys.exit(3)')).error).toEqual({
      code: 'AGENT_ERROR',
      message: 'It exited with code 3.',
    });
  });
});
