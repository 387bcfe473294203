import { sendJson, shopAt, useRecordingServer, type Grant } from '../../support/gateway.js';

/** Runs an agent to its end. Its server has to allow tools on loopback. */
export type Runner = (
  files: Record<string, string>,
  given: { params?: object; grant?: Grant },
) => Promise<{ status: string; output: any; error: any; logText: string }>;

/** The part of the contract that needs no sandbox, and no Linux. */
export function portableContract(run: Runner) {
  const python = (code: string, params?: object, grant?: Grant) =>
    run({ 'agent.py': `import pawl, os, sys\n${code}` }, { params, grant });
  const node = (code: string, params?: object, grant?: Grant) =>
    run({ 'agent.ts': `import * as pawl from 'pawl/agent';\n${code}` }, { params, grant });

  describe('an agent', () => {
    const shop = useRecordingServer(({ json }, response) => sendJson(response, json));

    it.each([
      [
        'Python',
        python,
        `from concurrent.futures import ThreadPoolExecutor
with ThreadPoolExecutor() as pool:
    notes = list(pool.map(lambda size: pawl.call("tool.shop.note", {"text": "é" * size}), pawl.params["sizes"]))
pawl.output([len(note["text"]) for note in notes])`,
      ],
      [
        'Node',
        node,
        `const note = (size) => pawl.call('tool.shop.note', { text: 'é'.repeat(size) });
pawl.output((await Promise.all(pawl.params.sizes.map(note))).map(({ text }) => text.length));`,
      ],
    ] as const)('in %s gets its params, and makes calls side by side', async (_, script, code) => {
      const sizes = [1, 400_000, 0, 70_000];
      const ended = await script(code, { sizes }, { tools: { shop: shopAt(shop.url) } });
      expect(ended).toMatchObject({ error: null, output: sizes });
      expect(shop.seen).toHaveLength(4);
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
}
