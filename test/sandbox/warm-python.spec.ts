import { Lessons } from '../../src/sandbox/bubblewrap/warm/lessons.js';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { LEFT_TO_RUNS, offerAwkwardPackage } from '../support/awkward-package.js';
import type { AgentClient } from '../support/client.js';
import type { Files } from '../support/folders.js';
import { GATED_RUN, grant, LOOPBACK, resume, shopAt, useRecordingServer } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { insistOnWarm } from '../support/warm.js';

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: { ...index.variables(), ...LOOPBACK.variables } }));
beforeAll(async () => {
  offerAwkwardPackage(index);
  await pawl.must('packageAllow', { runtime: 'PYTHON', specs: ['lib'] });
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
    const all = 'import lib.has_logger, lib.derives, lib.calls, lib.calls_later, lib.patches as last';
    await until(() => after(`${all}\npawl.output(last.AHEAD)`));

    const quoted = 'import shlex, string\npawl.output([shlex.quote("a"), string.Template("b").substitute()])';
    expect(await after(quoted)).toEqual(['a', 'b']);
    expect(await after(`${all}\n${quoted}`)).toEqual(['patched', 'patched']);

    const patch = 'import json\nclass Own(json.JSONEncoder): ...\njson.JSONEncoder = Own';
    expect(
      await after(`${patch}\n${all}\npawl.output([issubclass(lib.derives.Encoder, Own), last.AHEAD])`),
    ).toEqual([true, true]);

    const replace = 'import sys, urllib.parse\nurllib.parse.quote = str.upper';
    const calls = 'pawl.output([lib.calls.QUOTED, lib.calls_later.AHEAD])';
    expect(await after(`${replace}\n${all}\n${calls}`)).toEqual(['A', true]);

    const configure = 'import logging.config\nlogging.config.dictConfig({"version": 1})';
    const logger = 'pawl.output([lib.has_logger.AHEAD, lib.has_logger.log.disabled])';
    expect(await after(`${configure}\n${all}\n${logger}`)).toEqual([true, false]);
    expect(await after(`${all}\n${configure}\n${logger}`)).toEqual([true, true]);

    const choose = 'import logging\nclass Own(logging.Logger): ...\nlogging.setLoggerClass(Own)';
    const kind = 'log = lib.has_logger.log\npawl.output([type(log).__name__, log.level, log.parent.name])';
    expect(await after(`${choose}\n${all}\n${kind}`)).toEqual(['Own', 7, 'root']);
    expect(await after(`${all}\n${choose}\nimport lib.other\n${kind}`)).toEqual(['Logger', 7, 'root']);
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
