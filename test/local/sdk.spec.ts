import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { readFolder } from '../../src/cli/folder.js';
import { ROOT, runPawl } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { pathWithPawl, SHOP } from './support.js';

describe('an existing TypeScript project, after `pawl init`,', () => {
  const files = {
    'package.json': '{\n\t"type": "module",\n\t"main": "src/desk.ts"\n}\n',
    'src/desk.ts': `import * as pawl from 'pawl/agent';
export const PARAMS = [{ name: 'id', type: 'integer', default: 7 }] as const;
const order = await pawl.step('read', () => pawl.call<{ total: number }>('tool.shop.order', { id: pawl.params.id }));
const stock = await (await fetch('${SHOP}/stock?id=1')).json();
await pawl.sleep(86_400);
await pawl.emit(await pawl.state.update('seen', (seen) => seen + 1, 0));
const refund = await pawl.call('tool.shop.refund', order).catch((error: pawl.CallError) => error.code);
pawl.output([order.total, stock, refund, await pawl.wait('paid'), await pawl.ask('Why?'), await (await pawl.start('mail')).result()]);`,
    'slip.ts':
      "import { sleep } from 'pawl/agent';\nimport { runAgent } from 'pawl/testing';\nsleep('long');\nrunAgent('.', { timeout: 1 });\n",
    'desk.test.js': `import assert from 'node:assert/strict';
import test from 'node:test';
import * as pawl from 'pawl/agent';
import { runAgent } from 'pawl/testing';
test('answers', async () => {
  const result = await runAgent('.', {
    tools: { 'tool.shop.order': ({ id }) => ({ total: id * 2 }), 'tool.shop.refund': new pawl.CallError('APPROVAL_REJECTED', 'No.') },
    http: { 'GET ${SHOP}/stock': ({ query }) => query },
    state: { seen: 2 }, signals: { paid: [null] }, answers: ['Late'], children: { mail: 'sent' },
  });
  assert.deepEqual(result.output, [14, { id: '1' }, 'APPROVAL_REJECTED', null, 'Late', 'sent']);
  assert.deepEqual([result.state, result.emitted, result.calls[2]], [{ seen: 3 }, [3], { uses: 'sleep', args: { seconds: 86400 } }]);
});
test('faults', async () => {
  await assert.rejects(runAgent(), { code: 'NO_ANSWER', message: /tools\\["tool.shop.order"\\]/ });
  await assert.rejects(runAgent('.', { params: { id: 'x' } }), { code: 'PARAM_INVALID' });
  await assert.rejects(runAgent('.', { tools: { 'tool.shop.order': () => assert.fail('mine') } }), { message: 'mine' });
});
test('outside a run', async () => {
  for (const use of [() => pawl.params.id, () => pawl.run.id, () => pawl.output(1), () => pawl.state.get('a'), () => pawl.sleep(1)])
    await assert.rejects(async () => use(), /works only in a run/);
});`,
  };
  let cwd: string;
  const run = (program: string, ...args: string[]) =>
    spawnSync(program, args, { cwd, env: { ...process.env, PATH: pathWithPawl() }, encoding: 'utf8' }).stdout;
  beforeAll(async () => {
    cwd = folderOf(files);
    expect(await runPawl(['init'], { cwd })).toMatchObject({ code: 0 });
    run('npm', 'install', '--offline', '--no-audit', '--no-package-lock');
  });

  it('uploads the same files, and keeps the layout of its package.json', async () => {
    expect((await readFolder(cwd)).map(({ path }) => path).sort()).toEqual(Object.keys(files).sort());
    expect(readFileSync(join(cwd, 'package.json'), 'utf8')).toContain('\n\t\t"pawl": "file:.pawl/sdk"\n');
  });

  it("has the SDK's types", () => {
    const tsc = join(ROOT, 'node_modules/.bin/tsc');
    const faults = run(tsc, '--noEmit', '--strict', '--module', 'nodenext', 'src/desk.ts', 'slip.ts');
    expect(faults.trim().split('\n')).toEqual([expect.stringMatching(/^slip\.ts\(3,7\).*'number'/)]);
  });

  it('runs its agent under node:test', () => {
    expect(run(process.execPath, '--test-reporter=tap', 'desk.test.js')).toMatch(/# pass 3\n# fail 0/);
  });
});
