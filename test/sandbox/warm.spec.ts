import { basename } from 'node:path';
import { Logger } from '@nestjs/common';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { spawnServer } from '../support/cli.js';
import { Client } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf, type Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { ADMIN_KEY, startPawl, TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM, processesWhere } from '../support/warm.js';

/** Each module of the package `lib`. A run is process 2, and a template is not. */
const PYTHON_MODULES = {
  plain: '',
  pries:
    'try:\n    open(f"/proc/{os.getppid()}/mem").close()\n    OPENED = True\nexcept OSError:\n    OPENED = False',
  reads_variable: 'VALUE = os.environ.get("MODE")',
  starts_thread:
    'import threading\nthread = threading.Thread(target=threading.Event().wait, daemon=True)\nthread.start()',
  starts_process: 'if os.fork() == 0:\n    import time\n    time.sleep(600)',
  opens_file: 'file = open(os.devnull)',
  shares_memory: 'import mmap\nshared = mmap.mmap(-1, 4096)',
  writes_file: 'open("/tmp/cache", "w").close()',
  prints: 'print("hello")',
  makes_id: 'import uuid\nID = uuid.uuid4()',
  draws: 'import random\nID = random.random()',
  keeps_generator: 'import random\ngenerator = random.Random()',
  imports_settings: 'import settings',
};
/** Seeds itself as it loads, as numpy's does. */
const NUMPY_RANDOM = `import os
AHEAD = os.getpid() != 2
class RandomState:
    def __init__(self, value): self.seed(value)
    def seed(self, value): self.state = value
    def random(self): return self.state
    def get_state(self): return "MT19937", self.state, 623
shared = RandomState(list(os.urandom(16)))
random, seed, get_state = shared.random, shared.seed, shared.get_state`;
const NODE_FILES = {
  'index.js':
    "export let count = 0;\nexport const bump = () => count++;\nexport class Named {}\nexport const stack = new Error().stack;\nexport { default } from './legacy.cjs';",
  'legacy.cjs': "'use strict';\nmodule.exports = class Named {};",
  'placed.js': 'export const url = import.meta.url;',
  'sloppy.cjs': 'exports.self = (function () { return typeof this; })();',
  'a.js': "(globalThis.order ??= []).push('a');",
  'b.js': "(globalThis.order ??= []).push('b');",
  'c.js': "(globalThis.order ??= []).push('c');",
  'broken.js': 'throw new RangeError("no");',
};

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
beforeAll(async () => {
  const modules = Object.entries(PYTHON_MODULES).map(([name, code]) => [
    `lib/${name}.py`,
    `import os\nAHEAD = os.getpid() != 2\n${code}\n`,
  ]);
  index.wheel('lib', '1.0', { files: { ...Object.fromEntries(modules), 'numpy/random.py': NUMPY_RANDOM } });
  index.tarball('lib', '1.0.0', {}, NODE_FILES);
  await Promise.all(
    ['PYTHON', 'NODE'].map((runtime) => pawl.must('packageAllow', { runtime, specs: ['lib'] })),
  );
  insistOnWarm(pawl);
});

describe('a Python template', () => {
  const deployed = (code: string, files: Files = {}) =>
    pawl.deployed({ 'agent.py': code, 'requirements.txt': 'lib', ...files });
  const outputOf = async (code: string, files?: Files) => {
    const run = await (await deployed(code, files)).run();
    return run.error ?? run.output;
  };

  it("imports packages ahead, past constants, definitions and the agent's own modules", async () => {
    const agent =
      '"""Doc."""\nimport pawl\nPARAMS = []\ndef f(): ...\nfrom helper import plain\npawl.output(plain.AHEAD)';
    expect(await outputOf(agent, { 'helper.py': 'from lib import plain' })).toBe(true);
  });

  it("leaves to the run an import that follows the agent's own work", async () => {
    const agent =
      'import os, pawl\nos.environ["MODE"] = "set"\nfrom lib import reads_variable\npawl.output(reads_variable.VALUE)';
    expect(await outputOf(agent)).toBe('set');
  });

  it.each(Object.keys(PYTHON_MODULES).slice(3))(
    'leaves to the run a module that %s, and keeps those before it',
    async (name) => {
      const agent = `import lib.plain, lib.${name}, pawl\npawl.output([lib.plain.AHEAD, lib.${name}.AHEAD])`;
      expect(await outputOf(agent, { 'settings.py': '' })).toEqual([true, false]);
    },
  );

  it('gives each run its own memory and its own random numbers', async () => {
    const agent = await deployed(`
import lib.plain, pawl, random, secrets, ssl, uuid
lib.plain.runs = getattr(lib.plain, "runs", 0) + 1
pawl.output([lib.plain.AHEAD, lib.plain.runs, random.random(), str(uuid.uuid4()), secrets.token_hex(), ssl.RAND_bytes(16).hex()])`);
    const outputs = [await agent.run(), await agent.run(), await agent.run()].map(({ output }) => output);
    expect(outputs.map((output) => output.slice(0, 2))).toEqual(Array(3).fill([true, 1]));
    expect(new Set(outputs.flatMap((output) => output.slice(2))).size).toBe(12);
  });

  it("runs no file of the agent's that takes the place of a standard module", async () => {
    const own = 'import os\nAHEAD = os.getpid() != 2\ndef random(): ...';
    expect(
      await outputOf('import lib.draws, pawl, random\npawl.output(random.AHEAD)', { 'random.py': own }),
    ).toBe(false);
  });

  it("keeps a package out of the process that holds the server's socket", async () => {
    const agent = 'import lib.pries, pawl\npawl.output([lib.pries.AHEAD, lib.pries.OPENED])';
    expect(await outputOf(agent)).toEqual([true, false]);
  });

  it("seeds numpy's global generator anew for each run", async () => {
    const agent = await deployed(
      'import numpy.random, pawl\npawl.output([numpy.random.AHEAD, numpy.random.random(), numpy.random.shared.state])',
    );
    const [first, second] = [await agent.run(), await agent.run()].map(({ output }) => output);
    expect([first[0], second[0]]).toEqual([true, true]);
    expect(first[1]).not.toEqual(second[1]);
    expect(first[2]).not.toEqual(second[2]);
  });

  it("does not shadow an agent's module with one that it uses itself", async () => {
    expect(
      await outputOf('import pawl, ctypes, signal\npawl.output([ctypes.mine, signal.mine])', {
        'ctypes.py': 'mine = 1',
        'signal.py': 'mine = 2',
      }),
    ).toEqual([1, 2]);
  });
});

describe("a Node image's packages", () => {
  const deployed = (code: string, files: Files = {}, on = pawl) =>
    on.deployed({
      'agent.ts': `import { output } from 'pawl/agent';\n${code}`,
      'package.json': '{"dependencies": {"lib": "*"}}',
      ...files,
    });
  const IS_BUNDLED = "lib.stack.includes('/packages/bundle.js')";

  it('are loaded from one bundle, with their names and live bindings, and afresh for each run', async () => {
    const agent = await deployed(
      `import * as lib from 'lib';\nimport { Legacy } from './other.mjs';\nlib.bump();\noutput([${IS_BUNDLED}, lib.count, lib.Named.name, Legacy.name]);`,
      { 'other.mts': "import Legacy from 'lib';\nexport { Legacy };" },
    );
    for (const run of [await agent.run(), await agent.run()])
      expect(run).toMatchObject({ output: [true, 1, 'Named', 'Named'] });
  });

  it.each([
    [
      'one asks where it is',
      "import { url as value } from 'lib/placed.js';",
      'file:///node_modules/lib/placed.js',
    ],
    ['one is not in strict mode', "import { self as value } from 'lib/sloppy.cjs';", 'object'],
    ['the agent loads one itself', "const value = (await import('lib')).Named === lib.Named;", true],
  ])('are loaded from their own files when %s', async (_, code, value) => {
    const agent = await deployed(
      `import * as lib from 'lib';\n${code}\noutput([${IS_WARM.node}, ${IS_BUNDLED}, value]);`,
    );
    expect(await agent.run()).toMatchObject({ output: [true, false, value] });
  });

  it('are loaded in the order of their imports', async () => {
    const code = "import 'lib/c.js';\nimport './other.js';\nimport 'lib/b.js';\noutput(globalThis.order);";
    const agent = await deployed(code, { 'other.ts': "import 'lib/a.js';" });
    expect(await agent.run()).toMatchObject({ output: ['c', 'a', 'b'] });
  });

  it('that cannot load fail each run as they do cold', async () => {
    const plain = await startPawl({ variables: index.variables() });
    await plain.must('packageAllow', { runtime: 'NODE', specs: ['lib'] });
    const failure = vi.spyOn(Logger.prototype, 'warn');
    const agent = await deployed("import 'lib/broken.js';", {}, plain);
    const { error } = await agent.run();
    expect(error).toEqual({ code: 'AGENT_ERROR', message: 'RangeError: no' });
    await agent.run();
    await until(() => failure.mock.calls.some(([message]) => message.includes('starts cold')));
    expect(await agent.run()).toMatchObject({ error });
  });
});

/** The processes that have something from this folder mounted, which are the sandboxes of its server. */
const sandboxProcesses = (dataDir: string) =>
  processesWhere('mountinfo', (text) => text.includes(`${basename(dataDir)}/cache/`));

describe('warm capacity', () => {
  it("runs none of the agent's code while it waits", async () => {
    const python = await pawl.deployed({
      'agent.py': 'import time\nbegan = time.time() * 1000\nimport pawl\npawl.output(began)',
    });
    const node = await pawl.deployed({
      'agent.ts': "const began = Date.now();\n(await import('pawl/agent')).output(began);",
    });
    for (const agent of [python, node]) {
      await agent.run();
      const pools = pawl.get(WarmPools);
      const spy = vi.spyOn(pools, 'for');
      await agent.run();
      const pool = spy.mock.results.at(-1)!.value;
      spy.mockRestore();
      await until(() => pool.spareCount);
      const dispatchedAt = Date.now();
      expect((await agent.run()).output).toBeGreaterThanOrEqual(dispatchedAt);
    }
  });

  it('is shared neither by two agents with the same code, nor across an apply', async () => {
    const files = {
      'agent.py': 'import lib.plain, pawl\npawl.output([lib.plain.AHEAD, hash("template") % 10**9])',
      'requirements.txt': 'lib',
    };
    const [first, second] = [await pawl.deployed(files), await pawl.deployed(files)];
    const seen = [await first.run(), await first.run(), await second.run()];
    await applyProject(pawl, projectOf({ agents: { [first.name]: {} } }));
    const outputs = [...seen, await first.run()].map(({ output }) => output);
    expect(outputs.map(([ahead]) => ahead)).toEqual([true, true, true, true]);
    expect(outputs[1]).toEqual(outputs[0]);
    expect(new Set(outputs.map(([, seed]) => seed)).size).toBe(3);
  });

  it('stays under its cap by dropping the image that ran least lately', async () => {
    const small = await startPawl({ variables: { PAWL_WARM_MIB: '64', PAWL_WARM_IDLE_SECONDS: '30' } });
    insistOnWarm(small);
    for (let count = 0; count < 6; count++) {
      const agent = await small.deployed({
        'agent.py': `import pawl\npawl.output([${count}, ${IS_WARM.python}])`,
      });
      expect(await agent.run()).toMatchObject({ output: [count, true] });
      expect(small.get(WarmPools).usage.bytes).toBeLessThanOrEqual(64 << 20);
    }
  });

  it('is released when idle', async () => {
    const own = await startPawl({ variables: { PAWL_WARM_IDLE_SECONDS: '2' } });
    const agent = await own.deployed({ 'agent.py': `import pawl\npawl.output(${IS_WARM.python})` });
    await until(async () => (await agent.run()).output);
    await until(() => sandboxProcesses(own.dataDir).length === 0);
    expect(own.get(WarmPools).usage).toEqual({ sandboxes: 0, bytes: 0 });
    expect(await agent.run()).toMatchObject({ output: false });
  });

  it('comes back after its processes were killed', async () => {
    const own = await startPawl();
    const agent = await own.deployed({ 'agent.py': `import pawl\npawl.output(${IS_WARM.python})` });
    await until(async () => (await agent.run()).output);
    await until(() => own.get(WarmPools).usage.sandboxes);
    const firsts = processesWhere('comm', (name) => name === 'bwrap\n');
    for (const pid of sandboxProcesses(own.dataDir)) if (firsts.includes(pid)) process.kill(pid, 'SIGKILL');
    await until(() => own.get(WarmPools).usage.sandboxes === 0);
    expect(await agent.run()).toMatchObject({ status: 'SUCCEEDED' });
    await until(async () => (await agent.run()).output);
  });

  it('does not outlive a killed worker, and neither do its runs', async () => {
    const dataDir = folderOf();
    const env = {
      ...TEST_VARIABLES,
      DATABASE_URL: await createDatabase(),
      PAWL_DATA_DIR: dataDir,
      AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
    };
    const server = await spawnServer(['serve'], { env });
    const client = new Client(server.url, ADMIN_KEY);
    const agent = await client.deployed({
      'agent.py': `import time\nprint(${IS_WARM.python})\ntime.sleep(600)`,
    });
    const staysRunning = async (printed: string) => {
      const { run } = await agent.dispatch();
      if ((await until(async () => (await client.run(run.id)).logText)) === printed) return true;
      await client.must('runCancel', { id: run.id });
    };
    expect(await staysRunning('False\n')).toBe(true);
    await until(() => staysRunning('True\n'));
    expect(sandboxProcesses(dataDir)).not.toEqual([]);
    await server.stop('SIGKILL');
    await until(() => sandboxProcesses(dataDir).length === 0);
  });
});
