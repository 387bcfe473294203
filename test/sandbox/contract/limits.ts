import type { TestPawl } from '../../support/pawl.js';
import { scriptsOn, useServer, type Subject } from './subject.js';

export const LIMITS = {
  PAWL_RUN_MEMORY_MIB: '256',
  PAWL_RUN_SCRATCH_MIB: '8',
  PAWL_MAX_LOG_MIB: '1',
  PAWL_RUN_PROCESSES: '32',
};

export function limits(pawl: TestPawl, subject: Subject) {
  const { python, node } = scriptsOn(pawl);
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
    const hasty = useServer(subject, () => ({ PAWL_RUN_TIMEOUT_SECONDS: '2' }));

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
}
