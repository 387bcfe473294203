import { randomBytes } from 'node:crypto';
import { Runtime } from '../../src/index.js';
import { ParamsReader } from '../../src/versions/index.js';
import { codesOf } from '../support/client.js';
import { saying, startPawl, usePawl } from '../support/pawl.js';
import { ScriptedBuilder } from '../support/scripted-builder.js';

const filled = (start: string, piece: string) =>
  start + piece.repeat(Math.floor((16 * 1024 * 1024 - start.length) / piece.length));
const FIELD = '[{"name": "a", "type": "string"}]';

describe.each([
  ['on', true],
  ['off', false],
])('with the flag %s', (_, flag) => {
  const pawl = usePawl({
    flag,
    builder: new ScriptedBuilder(),
    variables: { PAWL_PARAMS_TIMEOUT_SECONDS: '3' },
  });

  it.each([
    ['brackets that overflow the stack', 'NODE', () => `const PARAMS = ${'['.repeat(100_000)}`],
    ['16 MiB of statements', 'NODE', () => filled('const PARAMS = [];', 'a=1;')],
    ['16 MiB of noise', 'PYTHON', () => filled('PARAMS = []\n', '(:]{,if ')],
    [
      'a PARAMS of 2 MiB',
      'PYTHON',
      () => `PARAMS = [{"name": "a", "type": "string", "help": "${'a'.repeat(2 ** 21)}"}]`,
    ],
  ] as const)('refuses %s, and goes on reading PARAMS', async (_, runtime, code) => {
    const agent = await pawl.createAgent(runtime);
    expect((await agent.save(code())).userErrors).toMatchObject([
      { code: 'LIMIT_EXCEEDED', stage: 'PARAMS' },
    ]);
    expect(codesOf(await agent.save(`${runtime === 'NODE' ? 'const ' : ''}PARAMS = ${FIELD}`))).toEqual([]);
    expect(await agent.read('paramsSchema')).toMatchObject({ paramsSchema: [{ name: 'a' }] });
  });
});

it('reads the PARAMS of a 16 MiB entrypoint that is mostly data', async () => {
  const pawl = await startPawl({ flag: false });
  const agent = await pawl.createAgent('NODE');
  await pawl.must('agentSave', { agent: agent.name, code: filled(`const PARAMS = ${FIELD}; //`, 'data ') });
  expect(await agent.read('paramsSchema')).toMatchObject({ paramsSchema: [{ name: 'a' }] });
});

it("serves requests and other agents' saves while one source is being read", async () => {
  const pawl = await startPawl({ flag: false, variables: { PAWL_PARAMS_TIMEOUT_SECONDS: '100' } });
  const [slow, other] = [await pawl.createAgent(), await pawl.createAgent()];
  const order: string[] = [];
  const reading = pawl.get(ParamsReader).read(Runtime.PYTHON, filled('PARAMS = []\n', 'a=1\n'));
  const ended = reading.catch(() => order.push('slow'));
  expect(codesOf(await other.save(`PARAMS = ${FIELD}\n${saying('one')['agent.py']}`))).toEqual([]);
  expect(await slow.read('name')).toEqual({ name: slow.name });
  order.push('other');
  await pawl.stop();
  await ended;
  expect(order).toEqual(['other', 'slow']);
});

it('serves requests while a pattern is slow on a long param, and then refuses the run', async () => {
  const pawl = await startPawl({ flag: false });
  const agent = await pawl.createAgent();
  const field = { name: 'a', type: 'string', validation: { regex: 'a[ab]{900}a[ab]{900}[cd]$' } };
  expect(codesOf(await agent.save(`PARAMS = ${JSON.stringify([field])}`))).toEqual([]);
  const a = [...randomBytes(1_000_000)].map((byte) => 'ab'[byte % 2]).join('') + 'cc';
  let answered = false;
  const dispatched = agent.dispatch({ params: { a } }).finally(() => (answered = true));
  let served = 0;
  for (; !answered && served < 20; served++) await agent.read('name');
  expect([served, codesOf(await dispatched)]).toEqual([20, ['LIMIT_EXCEEDED']]);
  expect(codesOf(await agent.dispatch({ params: { a: 'b' } }))).toEqual(['PARAM_INVALID']);
});
