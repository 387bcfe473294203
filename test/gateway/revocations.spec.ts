import { codesOf } from '../support/client.js';
import {
  grant,
  granted,
  LOOPBACK,
  python,
  runGranted,
  shopAt,
  useRecordingServer,
} from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer();
const specs = () => ({
  tools: {
    shop: shopAt(shop.url),
    open: { type: 'http', http: { baseUrl: shop.url }, safety: { trusted: true } },
    any: { type: 'mock', safety: { trusted: true } },
  },
  agent: { model: 'mock/small' },
});

it('lists those in force, newest first and by the page', async () => {
  for (const target of ['a', 'b', 'c']) await pawl.must('toolRevoke', { target, force: true });
  await pawl.must('toolRestore', { target: 'b' });
  const pageAfter = (cursor: string) =>
    pawl.query(`{ revocations(first: 1, after: "${cursor}") { nodes { target } pageInfo { endCursor } } }`);
  const first = await pageAfter('');
  const second = await pageAfter(first.pageInfo.endCursor);
  expect([first.nodes, second.nodes]).toEqual([[{ target: 'c' }], [{ target: 'a' }]]);
  for (const target of ['a', 'c']) await pawl.must('toolRestore', { target });
});

it('stops exactly the calls that a name stands for', async () => {
  const agent = await granted(
    pawl,
    python(`
names = "open.get open.get.orders open.get.orders.7 open.get.ordersx open.default open.post.a any.thing".split()
answers = {**{name: attempt("tool." + name) for name in names}, "model": ask("hi")}
pawl.output(" ".join(name for name, answer in answers.items() if answer == "REVOKED"))`),
    specs(),
  );
  for (const [target, stopped] of Object.entries({
    'tool.open.get.*': 'open.get open.get.orders open.get.orders.7 open.get.ordersx',
    'tool.open.get.orders.*': 'open.get.orders open.get.orders.7',
    'tool.open.post.*': 'open.default open.post.a',
    'tool.open.*': 'open.get open.get.orders open.get.orders.7 open.get.ordersx open.default open.post.a',
    'tool.any.*': 'any.thing',
    'mock/small': 'model',
    'model.small': 'model',
  })) {
    await pawl.must('toolRevoke', { target });
    expect([target, (await agent.run()).output]).toEqual([target, stopped]);
    await pawl.must('toolRestore', { target });
  }
});

it('takes every name of the overview', async () => {
  await grant(pawl, 'clerk', specs());
  const { authority } = await pawl.query(
    '{ currentSnapshot { authority { nodes { models calls { uses } } } } }',
  );
  const [{ models, calls }] = authority.nodes;
  const names = [...models, ...calls.map(({ uses }: any) => uses)];
  expect(names).toEqual(expect.arrayContaining(['mock/small', 'tool.open.get.*', 'tool.any.*']));
  for (const target of names) {
    await pawl.must('toolRevoke', { target });
    await pawl.must('toolRestore', { target });
  }
});

it('refuses a target that could match nothing', async () => {
  await grant(pawl, 'clerk', specs());
  const refusalOf = async (target: string, force = false) =>
    codesOf(await pawl.mutate('toolRevoke', { target, force }));
  for (const target of [
    'tool.shop.get.*',
    'tool.open.GET.*',
    'tool.open.orders',
    'mock/large',
    'constructor',
  ])
    expect([target, await refusalOf(target)]).toEqual([target, ['TOOL_NOT_FOUND']]);
  for (const target of ['tool.open.get.*.items', 'tool.any.del*', 'tool.*.get', 'mock/*', 'open.get'])
    expect([target, await refusalOf(target, true)]).toEqual([target, ['INVALID_INPUT']]);
});

it('takes a tool that only an unfinished run still has', async () => {
  const files = python('pawl.call("tool.old.refund", {"amount": 1})');
  const run = await runGranted(pawl, files, { tools: { old: shopAt(shop.url) } });
  expect(run.status).toBe('SUSPENDED');
  await grant(pawl, 'clerk', specs());
  expect(codesOf(await pawl.mutate('toolRevoke', { target: 'tool.old.refund' }))).toEqual([]);
});
