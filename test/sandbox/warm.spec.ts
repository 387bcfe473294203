import { basename } from 'node:path';
import { Logger } from '@nestjs/common';
import { Lessons } from '../../src/sandbox/bubblewrap/warm/lessons.js';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { spawnServer } from '../support/cli.js';
import { Client, type AgentClient } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf, type Files } from '../support/folders.js';
import { GATED_RUN, grant, LOOPBACK, resume, shopAt, useRecordingServer } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { ADMIN_KEY, startPawl, TEST_VARIABLES, usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM, processesWhere } from '../support/warm.js';

/** The modules of the package `lib` that no template may load, with what the version says of each. */
const LEFT_TO_RUNS = {
  starts_thread: [
    'import threading\nthread = threading.Thread(target=threading.Event().wait, daemon=True)\nthread.start()',
    'leaves a thread running',
  ],
  starts_process: ['if os.fork() == 0:\n    import time\n    time.sleep(600)', 'leaves a process running'],
  opens_file: ['file = open(os.devnull)', 'leaves a file open'],
  shares_memory: ['import mmap\nshared = mmap.mmap(-1, 4096)', 'maps shared memory'],
  writes_file: ['open("/tmp/cache", "w").close()', 'writes a file'],
  prints: ['print("hello")', 'prints'],
  logs: ['import logging\nlogging.basicConfig()', 'sets up the root logger'],
  uses_id: [
    'import uuid\nID = uuid.uuid4()\nNAME = f"lib-{ID}"',
    'uses lib.uses_id.ID, which each run draws',
  ],
  keeps_id: ['KEY = os.urandom(8)\nKEYS = [KEY]', 'uses lib.keeps_id.KEY, which each run draws'],
  draws_inside: ['class Box:\n    key = os.urandom(8)', 'draws a random value that other code uses'],
  uses_generator: [
    'import random\nID = random.Random().random()',
    'draws a random value that other code uses',
  ],
  seeds: ['import random\nrandom.seed(1)', 'seeds a global random generator'],
  imports_settings: ['import settings', 'raises ModuleNotFoundError'],
};
/** A run is process 2, and a template is not. */
const PYTHON_MODULES = {
  ...Object.fromEntries(Object.entries(LEFT_TO_RUNS).map(([name, [code]]) => [name, code])),
  plain: '',
  other: '',
  __main__: '',
  pries:
    'try:\n    open(f"/proc/{os.getppid()}/mem").close()\n    OPENED = True\nexcept OSError:\n    OPENED = False',
  reads_variable: 'VALUE = os.environ.get("LIB_MODE")',
  imports_reader: 'from lib.reads_variable import VALUE',
  sets_variable: 'os.environ["LIB_SET"] = "yes"',
  has_logger: 'import logging\nlog = logging.getLogger(__name__)',
  derives: 'import json\nclass Encoder(json.JSONEncoder): ...',
  patches: 'import shlex, string\nshlex.quote = string.Template.substitute = lambda *_: "patched"',
  reads_file: 'FOUND = os.path.exists("lib.ini")',
  draws:
    'import random, uuid\nKEY = os.urandom(8)\nID: str = str(uuid.uuid4())\ndef drawn(generator=random.Random()): return [KEY.hex(), ID, generator.random()]',
  imports_draw: 'from lib.draws import KEY, drawn\ndef all_drawn(): return [KEY.hex(), *drawn()[1:]]',
  notes_time: 'import time\nTIMES = [0]\nTIMES.append(time.time())',
  // A trial has fewer privileges than a template, which these wait for.
  lingers: 'if IN_TEMPLATE and os.fork() == 0:\n    import time\n    time.sleep(600)',
  swells:
    'import mmap\nkept = []\ndef swell():\n    kept.append(mmap.mmap(-1, 200 << 20))\n    for at in range(0, 200 << 20, 4096): kept[0][at] = 1\nif IN_TEMPLATE: os.register_at_fork(after_in_parent=lambda: kept or os.getpid() == 3 and len(os.listdir("/proc/self/fd")) > 10 and swell())',
};
const MODULE_HEAD =
  'import os\nAHEAD = os.getpid() != 2\nIN_TEMPLATE = "CapPrm:\\t0000000000000000" not in open("/proc/self/status").read()';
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
/** Finds its own path in a stack trace, as the AI SDK does. */
const requiringByTrace = (name: string) => `import { createRequire } from 'node:module';
const ownRequire = createRequire(/file:[^:]+|\\/packages[^:]+/.exec(new Error().stack)[0]);
export const Same = ownRequire('${name}');`;
const NODE_FILES = {
  'index.js':
    "export let count = 0;\nexport const bump = () => count++;\nexport class Named {}\nexport const stack = new Error().stack;\nexport { default } from './legacy.cjs';",
  'legacy.cjs': "'use strict';\nmodule.exports = class Named {};",
  'placed.js': 'export const url = import.meta.url;',
  'sloppy.cjs': 'exports.self = (function () { return typeof this; })();',
  'placed.cjs': "'use strict';\nexports.folder = __dirname;",
  'shares.cjs': "exports.Same = require('./legacy.cjs');",
  'needs-module.cjs': "exports.Same = require('./index.js').Named;",
  'watches.cjs': "exports.seen = () => Object.keys(require.cache).includes('/node_modules/lib/legacy.cjs');",
  'mentions.js': "// It has no __dirname.\nexport const words = 'import.meta';",
  'traces.js': requiringByTrace('lib/legacy.cjs'),
  'traces-near.js': requiringByTrace('./legacy.cjs'),
  'a.js': "(globalThis.order ??= []).push('a');",
  'b.js': "(globalThis.order ??= []).push('b');",
  'c.js': "(globalThis.order ??= []).push('c');",
  'broken.js': 'throw new RangeError("no");',
};

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: { ...index.variables(), ...LOOPBACK.variables } }));
beforeAll(async () => {
  const modules = Object.entries(PYTHON_MODULES).map(([name, code]) => [
    `lib/${name}.py`,
    `${MODULE_HEAD}\n${code}\n`,
  ]);
  index.wheel('lib', '1.0', { files: { ...Object.fromEntries(modules), 'numpy/random.py': NUMPY_RANDOM } });
  index.tarball('lib', '1.0.0', {}, NODE_FILES);
  await Promise.all(
    ['PYTHON', 'NODE'].map((runtime) => pawl.must('packageAllow', { runtime, specs: ['lib'] })),
  );
  insistOnWarm(pawl);
});

describe('a Python template', () => {
  let templates = 0;
  const deployed = (code: string, files: Files = {}) =>
    pawl.deployed({ 'agent.py': code, 'requirements.txt': 'lib', ...files });
  /** Code that sets a variable of its own shares no template, so its first one has its leading imports. */
  const ownTemplate = (): Files => ({ 'unused.env': `UNUSED_${++templates}=` });
  const leftToRuns = (agent: AgentClient, count: number) =>
    until(async () => {
      const { leftToRuns: left } = (await agent.read('version(number: 1) { leftToRuns { module reason } }'))
        .version;
      return left.length >= count && Object.fromEntries(left.map((each: any) => [each.module, each.reason]));
    });
  const outputOf = async (code: string, files: Files = ownTemplate()) => {
    const run = await (await deployed(code, files)).run();
    return run.error ?? run.output;
  };

  it("imports packages ahead, past constants, definitions and the agent's own modules", async () => {
    const agent =
      '"""Doc."""\nimport pawl\nPARAMS = []\ndef f(): ...\nfrom helper import plain\npawl.output(plain.AHEAD)';
    expect(await outputOf(agent, { 'helper.py': 'from lib import plain', ...ownTemplate() })).toBe(true);
  });

  it('learns what runs import late, and shows none of it to a run that does not', async () => {
    const late = await deployed('import pawl\nprint()\nimport lib.other\npawl.output(lib.other.AHEAD)');
    await until(async () => (await late.run()).output);
    const other = 'import lib, pawl, sys\npawl.output(["lib.other" in sys.modules, hasattr(lib, "other")])';
    expect(await outputOf(other)).toEqual([false, false]);
  });

  it('holds no name that a run made up', async () => {
    const claim = JSON.stringify({
      type: 'modules',
      loaded: ['lib.a_customers_name', 'lib.__main__', 'lib.plain'],
    });
    const learn = vi.spyOn(Lessons.prototype, 'existing');
    await outputOf(`import os\nos.write(3, b'${claim}\\n')`);
    const kept = await Promise.all(learn.mock.results.map(({ value }) => value));
    expect(learn.mock.calls.flat(2)).toContain('lib.a_customers_name');
    expect(kept.flat()).not.toContain('lib.a_customers_name');
    expect(kept.flat()).not.toContain('lib.__main__');
    learn.mockRestore();
  });

  it('leaves to the run each module that it cannot load, loads those after it, and says why', async () => {
    const names = Object.keys(LEFT_TO_RUNS).map((name) => `lib.${name}`);
    const all = [...names, 'lib.plain'];
    const agent = await deployed(`import ${all}, pawl\npawl.output([each.AHEAD for each in (${all})])`, {
      'settings.py': '',
      ...ownTemplate(),
    });
    expect(await agent.run()).toMatchObject({ output: [...names.map(() => false), true] });
    expect(await leftToRuns(agent, names.length)).toEqual(
      Object.fromEntries(
        Object.entries(LEFT_TO_RUNS).map(([name, [, why]]) => [`lib.${name}`, expect.stringContaining(why!)]),
      ),
    );
  });

  it('loads a module anew, with its importers, once the run has changed what it went by', async () => {
    const agent = await deployed(
      `import lib.plain, os, pawl
exec(pawl.params["first"])
import lib.imports_reader as reader, lib.reads_file as file, lib.other as other
pawl.output([other.AHEAD, reader.AHEAD, reader.VALUE, file.AHEAD, file.FOUND])`,
    );
    const after = async (first: string) => (await agent.run({ first })).output;
    await until(async () => (await after('')).join() === 'true,true,,true,false');
    expect(await after('os.environ["UNRELATED"] = "1"')).toEqual([true, true, null, true, false]);
    expect(await after('os.environ["LIB_MODE"] = "set"')).toEqual([true, false, 'set', true, false]);
    expect(await after('open("lib.ini", "w").close()')).toEqual([true, true, null, false, true]);
    expect(await leftToRuns(agent, 2)).toEqual({
      'lib.reads_variable': 'It reads LIB_MODE, which the run has changed by then.',
      'lib.reads_file': 'It looks for /agent/lib.ini, which the run has.',
    });
  });

  it('leaves to the run a later import that reads a variable of a .env file', async () => {
    const agent = await deployed(
      `import os, pawl
getattr(os, "environ").update(line.strip().split("=") for line in open("local.env"))
import lib.reads_variable as reader, lib.other as other
pawl.output([other.AHEAD, reader.VALUE])`,
      { 'local.env': 'LIB_MODE=filed\n' },
    );
    await until(async () => {
      const [isLearned, value] = (await agent.run()).output;
      expect(value).toBe('filed');
      return isLearned;
    });
    expect(await leftToRuns(agent, 1)).toEqual({
      'lib.reads_variable': 'As it loads, it reads LIB_MODE, which the agent sets.',
    });
  });

  it("keeps to the order of a run's imports, its monkeypatches and its set-up of logging", async () => {
    const agent = await deployed('import pawl\nexec(pawl.params["code"])', ownTemplate());
    const after = async (code: string) => (await agent.run({ code })).output;
    const all = 'import lib.has_logger, lib.derives, lib.patches as last';
    await until(() => after(`${all}\npawl.output(last.AHEAD)`));

    const quoted = 'import shlex, string\npawl.output([shlex.quote("a"), string.Template("b").substitute()])';
    expect(await after(quoted)).toEqual(['a', 'b']);
    expect(await after(`${all}\n${quoted}`)).toEqual(['patched', 'patched']);

    const patch = 'import json\nclass Own(json.JSONEncoder): ...\njson.JSONEncoder = Own';
    expect(
      await after(`${patch}\n${all}\npawl.output([issubclass(lib.derives.Encoder, Own), last.AHEAD])`),
    ).toEqual([true, true]);

    const configure = 'import logging.config\nlogging.config.dictConfig({"version": 1})';
    const logger = 'pawl.output([lib.has_logger.AHEAD, lib.has_logger.log.disabled])';
    expect(await after(`${configure}\n${all}\n${logger}`)).toEqual([true, false]);
    expect(await after(`${all}\n${configure}\n${logger}`)).toEqual([true, true]);
  });

  it("sets a module's variables only when the run imports it", async () => {
    const agent = await deployed(
      'import os, pawl\nbefore = os.getenv("LIB_SET")\nimport lib.sets_variable as m\npawl.output([m.AHEAD, before, os.getenv("LIB_SET")])',
    );
    await until(async () => (await agent.run()).output[0]);
    expect((await agent.run()).output).toEqual([true, null, 'yes']);
  });

  describe('and a module that draws or notes the time as it loads', () => {
    const shop = useRecordingServer();
    const gated = async (module: string, value: string) => {
      const agent = await deployed(
        `import lib.${module} as m, pawl\npawl.output([m.AHEAD, pawl.call("tool.shop.refund", {"amount": 1, "value": ${value}})["json"]["value"]])`,
        ownTemplate(),
      );
      await grant(pawl, agent.name, { tools: { shop: shopAt(shop.url) } });
      return agent;
    };
    const startingCold = async (agent: AgentClient) => {
      const cold = vi.spyOn(pawl.get(WarmPools), 'for').mockReturnValue(null);
      return agent.run({}, GATED_RUN).finally(() => cold.mockRestore());
    };

    it('gives each run its own draws, which a warm resume repeats after a warm or a cold start', async () => {
      const agent = await gated('imports_draw', 'm.all_drawn()');
      const runs = [
        await agent.run({}, GATED_RUN),
        await agent.run({}, GATED_RUN),
        await startingCold(agent),
      ];
      const drawn = [];
      for (const run of runs) {
        const { value } = run.pendingApprovals[0].arguments;
        expect(await resume(pawl, run)).toMatchObject({ error: null, output: [true, value] });
        drawn.push(...value);
      }
      expect(new Set(drawn).size).toBe(9);
    });

    it('resumes cold where a cold start had noted another time', async () => {
      const run = await startingCold(await gated('notes_time', 'm.TIMES'));
      const { value } = run.pendingApprovals[0].arguments;
      expect(await resume(pawl, run)).toMatchObject({ error: null, output: [false, value] });
    });
  });

  it('gives each run its own memory and its own random numbers', async () => {
    const agent = await deployed(
      `
import lib.plain, pawl, random, secrets, ssl, uuid
lib.plain.runs = getattr(lib.plain, "runs", 0) + 1
pawl.output([lib.plain.AHEAD, lib.plain.runs, random.random(), str(uuid.uuid4()), secrets.token_hex(), ssl.RAND_bytes(16).hex()])`,
      ownTemplate(),
    );
    const outputs = [await agent.run(), await agent.run(), await agent.run()].map(({ output }) => output);
    expect(outputs.map((output) => output.slice(0, 2))).toEqual(Array(3).fill([true, 1]));
    expect(new Set(outputs.flatMap((output) => output.slice(2))).size).toBe(12);
  });

  it("runs no file of the agent's that takes the place of a standard module", async () => {
    const own = 'import os\nAHEAD = os.getpid() != 2\nclass Random: ...';
    expect(
      await outputOf('import lib.draws, pawl, random\npawl.output(random.AHEAD)', {
        'random.py': own,
        ...ownTemplate(),
      }),
    ).toBe(false);
  });

  it("keeps a package out of the process that holds the server's socket", async () => {
    const agent = 'import lib.pries, pawl\npawl.output([lib.pries.AHEAD, lib.pries.OPENED])';
    expect(await outputOf(agent)).toEqual([true, false]);
  });

  it("seeds numpy's global generator anew for each run", async () => {
    const agent = await deployed(
      'import numpy.random, pawl\npawl.output([numpy.random.AHEAD, numpy.random.random(), numpy.random.shared.state])',
      ownTemplate(),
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
  const filesOf = (code: string): Files => ({
    'agent.ts': `import { output } from 'pawl/agent';\n${code}`,
    'package.json': '{"dependencies": {"lib": "*"}}',
  });
  const deployed = (code: string, files: Files = {}, on = pawl) =>
    on.deployed({ ...filesOf(code), ...files });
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
    ['one is not in strict mode', "import { self as value } from 'lib/sloppy.cjs';", 'object'],
    ['one asks for its folder', "import { folder as value } from 'lib/placed.cjs';", '/node_modules/lib'],
    ['one only speaks of its place', "import { words as value } from 'lib/mentions.js';", 'import.meta'],
    [
      'one that is left out needs one that others need',
      "import { Same } from 'lib/shares.cjs';\nconst value = Same === lib.default;",
      true,
    ],
    [
      "one makes a `require` of its own for a package's name",
      "import { Same } from 'lib/traces.js';\nconst value = Same === lib.default;",
      true,
    ],
  ])('are still bundled, and behave as their files, when %s', async (_, code, value) => {
    const agent = await deployed(`import * as lib from 'lib';\n${code}\noutput([${IS_BUNDLED}, value]);`);
    expect(await agent.run()).toMatchObject({ output: [true, value] });
  });

  it.each([
    [
      'an ES module asks where it is',
      "import { url as value } from 'lib/placed.js';",
      'file:///node_modules/lib/placed.js',
    ],
    [
      'one that is not in strict mode needs an ES module',
      "import { Same } from 'lib/needs-module.cjs';\nconst value = Same === lib.Named;",
      true,
    ],
    [
      'one makes a `require` of its own for the file beside it',
      "import { Same } from 'lib/traces-near.js';\nconst value = Same === lib.default;",
      true,
    ],
    ['one looks at what is loaded', "import { seen } from 'lib/watches.cjs';\nconst value = seen();", true],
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

  it("are loaded for a build's first run while it is rehearsed", async () => {
    const plain = await startPawl({ variables: index.variables() });
    await plain.must('packageAllow', { runtime: 'NODE', specs: ['lib'] });
    const code = (edit: number) => `import 'lib';\noutput([${edit}, ${IS_WARM.node}]);`;
    const agent = await deployed(code(1), {}, plain);
    expect(await agent.run()).toMatchObject({ output: [1, false] });
    await agent.deploy(filesOf(code(2)));
    await until(() => plain.get(WarmPools).usage.sandboxes);
    expect(await agent.run()).toMatchObject({ output: [2, true] });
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

  it('is shared by versions, and by agents with equal grants and variables, in one environment', async () => {
    const files = (edit: number) => ({
      'agent.py': `import os, pawl\npawl.output([${edit}, ${IS_WARM.python}, sorted(os.listdir()), bool(os.listdir("/run/code"))])`,
      [`only-${edit}.txt`]: '',
    });
    const pools = vi.spyOn(pawl.get(WarmPools), 'for');
    const poolOf = async (agent: AgentClient, edit: number) => {
      const [ran, isWarm, own, seesOthers] = (await agent.run()).output;
      expect([ran, isWarm, own.filter((name: string) => name.startsWith('only')), seesOthers]).toEqual([
        edit,
        true,
        [`only-${edit}.txt`],
        false,
      ]);
      return pools.mock.calls.at(-1)![0];
    };
    const [first, second] = [await pawl.deployed(files(1)), await pawl.deployed(files(2))];
    const seen = [await poolOf(first, 1), await poolOf(second, 2)];
    await applyProject(pawl, projectOf({ agents: { [first.name]: {}, [second.name]: { model: 'mock/m' } } }));
    seen.push(await poolOf(second, 2));
    await applyProject(
      pawl,
      projectOf({ agents: { [first.name]: { description: 'Edited.' }, [second.name]: { env: { A: 'b' } } } }),
    );
    seen.push(await poolOf(second, 2));
    const kept = await poolOf(first, 1);
    await first.deploy(files(3));
    await applyProject(pawl, projectOf({ agents: { [first.name]: {} } }));
    await pawl.must('environmentCreate', { name: 'staging' });
    const elsewhere = await (await pawl.withScopes(['READ', 'RUN', 'DEPLOY'], 'staging')).deployed(files(4));
    seen.push(await poolOf(elsewhere, 4), kept, await poolOf(first, 3));
    pools.mockRestore();
    const all = seen.map((contents) => pawl.get(WarmPools).for(contents));
    expect(all.slice(0, 5).map((pool) => all.indexOf(pool))).toEqual([0, 0, 2, 3, 4]);
    expect(all[6]).toBe(all[5]);
  });

  it.each([
    ['lingers', 'left a process or a thread running'],
    ['swells', 'took more memory than a run may'],
  ])("stops a template whose package %s past a run's limits", async (name, misdeed) => {
    const own = await startPawl({ variables: { ...index.variables(), PAWL_RUN_MEMORY_MIB: '128' } });
    await own.must('packageAllow', { runtime: 'PYTHON', specs: ['lib'] });
    const warned = vi.spyOn(Logger.prototype, 'warn');
    const agent = await own.deployed({
      'agent.py': `import lib.${name}, pawl\npawl.output(lib.${name}.AHEAD)`,
      'requirements.txt': 'lib',
    });
    for (let run = 0; run < 2; run++) await agent.run();
    await until(() => warned.mock.calls.some(([message]) => message.includes(misdeed)));
    expect(await agent.run()).toMatchObject({ output: false });
    await until(() => sandboxProcesses(own.dataDir).length === 0);
  });

  it('stays under its cap by dropping the image that ran least lately', async () => {
    const small = await startPawl({ variables: { PAWL_WARM_MIB: '64', PAWL_WARM_IDLE_SECONDS: '30' } });
    insistOnWarm(small);
    for (let count = 0; count < 6; count++) {
      const agent = await small.deployed({
        'unused.env': `UNUSED_${count}=`,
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
