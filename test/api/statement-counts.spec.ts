import { GraphQLSchemaHost } from '@nestjs/graphql';
import {
  getNamedType,
  isObjectType,
  isRequiredArgument,
  type GraphQLField,
  type GraphQLObjectType,
} from 'graphql';
import pg from 'pg';
import { readEvents } from '../support/events.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf, setSecret } from '../support/project.js';

const ITEMS = 8;
/** Each reads a whole version, journal or snapshot, and is priced for that in a request's cost. */
const READ_PER_ITEM = ['files', 'journalFault', 'journalOutline', 'risks'];
const pawl = usePawl();
const KEEPER = `import pawl
for n in range(pawl.params["keys"]): pawl.state.set('"é\\\\' + str(n), [n])
pawl.emit("kept")
pawl.output("done")`;
let keptRun: string;

beforeAll(async () => {
  keptRun = (await (await pawl.deployed({ 'agent.py': KEEPER }, 'keeper')).run({ keys: ITEMS })).id;
  const gated = { type: 'mock', safety: { requiresApproval: true } };
  for (let n = 0; n < ITEMS; n++) {
    const name = `item-${n}`;
    await applyProject(pawl, projectOf({ tools: { gated }, agents: { [name]: { tools: ['gated'] } } }));
    const agent = await pawl.deployed(
      { 'agent.py': 'import pawl\nprint(1)\npawl.call("tool.gated.go", {})' },
      name,
    );
    await agent.run();
    await agent.deploy({ 'agent.py': '' }, { canary: { percent: 1 } });
    await pawl.must('agentDeploy', { agent: 'item-0', files: [{ path: 'agent.py', content: '' }] });
    await pawl.must('runDispatch', { agent: 'item-0', wait: true });
    await setSecret(pawl, `SECRET_${n}`, 'a long enough value');
    await pawl.must('scheduleSet', { name: `clock-${n}`, agent: name, cron: '0 0 29 2 *' });
    await pawl.must('webhookSet', { name: `hook-${n}`, agent: name });
  }
  await pawl.restart({ worker: false });
});

/** The work's answer, and the statements that were sent meanwhile. */
async function watched(work: () => Promise<any>) {
  const sent = vi.spyOn(pg.Client.prototype, 'query');
  const answer = await work();
  // A connection that the pool opens meanwhile sets itself up.
  const texts: string[] = sent.mock.calls
    .map(([query]: any[]) => query.text ?? query)
    .filter((text) => !text.startsWith('set '));
  sent.mockRestore();
  return { answer, texts };
}

const perItem = (texts: string[]) =>
  [...new Set(texts)].filter((text) => texts.filter((other) => other === text).length >= ITEMS);

const isPaged = (field: GraphQLField<unknown, unknown>) => field.args.some(({ name }) => name === 'first');

/** Everything that can be asked of a type, but for further pages, to this depth. */
function everythingOf(type: GraphQLObjectType, depth: number): string {
  const fields = Object.values(type.getFields()).filter(
    (field) => !isPaged(field) && !field.args.some(isRequiredArgument) && !READ_PER_ITEM.includes(field.name),
  );
  const selections = fields.map(({ name, type }) => {
    const named = getNamedType(type);
    return !isObjectType(named) ? name : depth > 0 ? `${name} { ${everythingOf(named, depth - 1)} }` : '';
  });
  return `__typename ${selections.join(' ')}`;
}

it.each([
  ...['agents', 'runs', 'approvals', 'changes', 'schedules', 'webhooks', 'secrets', 'snapshotHistory'].map(
    (name) => ['Query', name],
  ),
  ...['versions', 'runs', 'history'].map((name) => ['Agent', name]),
])('reads a page of %s.%s with no statement per item', async (parent, name) => {
  const type = pawl.get(GraphQLSchemaHost).schema.getType(parent!) as GraphQLObjectType;
  const connection = getNamedType(type.getFields()[name!]!.type) as GraphQLObjectType;
  const selection = everythingOf(getNamedType(connection.getFields().nodes!.type) as GraphQLObjectType, 1);
  const list = `list: ${name}(first: ${ITEMS}) { nodes { ${selection} } }`;
  const { answer, texts } = await watched(() =>
    pawl.query(parent === 'Query' ? `{ ${list} }` : `{ agent(name: "item-0") { ${list} } }`),
  );
  expect((answer.list ?? answer).nodes).toHaveLength(ITEMS);
  expect(texts.length).toBeGreaterThan(0);
  expect(perItem(texts)).toEqual([]);
});

it("reads a page of state's values with no statement per key", async () => {
  const { answer, texts } = await watched(() =>
    pawl.query('{ state(agent: "keeper") { nodes { key value } } }'),
  );
  expect(answer.nodes).toEqual(Array.from({ length: ITEMS }, (_, n) => ({ key: `"é\\${n}`, value: [n] })));
  expect(perItem(texts)).toEqual([]);
});

it("loads a run's params and output only for a request that asks for them", async () => {
  const { texts } = await watched(async () => {
    await pawl.run(keptRun, 'status events { nodes { value } } journal { nodes { type } } logText');
    expect(await readEvents(pawl, keptRun)).toMatchObject([{ value: 'kept' }]);
  });
  expect(texts.filter((text) => /\b(params|output)\b/.test(text))).toEqual([]);
  expect(await pawl.run(keptRun, 'params output')).toEqual({ params: { keys: ITEMS }, output: 'done' });
});
