import { Logger } from '@nestjs/common';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import type { Files } from '../support/folders.js';
import { usePackageIndex } from '../support/package-index.js';
import { startPawl, usePawl } from '../support/pawl.js';
import { until } from '../support/until.js';
import { insistOnWarm, IS_WARM } from '../support/warm.js';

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
  'passes-on.cjs': "'use strict';\nmodule.exports = require('./legacy.cjs');",
  'traces-far.js': requiringByTrace('lib/passes-on.cjs'),
  'traces-near.js': requiringByTrace('./legacy.cjs'),
  'a.js': "(globalThis.order ??= []).push('a');",
  'b.js': "(globalThis.order ??= []).push('b');",
  'c.js': "(globalThis.order ??= []).push('c');",
  'broken.js': 'throw new RangeError("no");',
};

const index = usePackageIndex();
const pawl = usePawl(() => ({ variables: index.variables() }));
beforeAll(async () => {
  index.tarball('lib', '1.0.0', {}, NODE_FILES);
  await pawl.must('packageAllow', { runtime: 'NODE', specs: ['lib'] });
  insistOnWarm(pawl);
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
    [
      'what one requires in that way needs one that others need',
      "import { Same } from 'lib/traces-far.js';\nconst value = Same === lib.default;",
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
