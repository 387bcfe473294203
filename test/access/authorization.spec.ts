import { subscribe } from 'node:diagnostics_channel';
import { GraphQLSchemaHost } from '@nestjs/graphql';
import type { FastifyInstance } from 'fastify';
import { FIELD_RULES, passes, ROUTE_RULES, SCOPES } from '../support/access-rules.js';
import { Client } from '../support/client.js';
import { uploadsOf } from '../support/folders.js';
import { GATED_RUN, grant } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { projectOf, setSecret } from '../support/project.js';
import { answerOf, get, limitedKey, post } from '../support/routes.js';
import { ask, callOf, crawl, rootsOf, type Root, type Samples } from '../support/schema-walk.js';

const routes = new Set<string>();
subscribe('fastify.initialization', (message) => {
  (message as { fastify: FastifyInstance }).fastify.addHook('onRoute', ({ method, url }) => {
    // The assets' route is there only when the dashboard is built.
    for (const each of [method].flat())
      if (each !== 'HEAD') routes.add(`${each} ${url.replace('/_assets/', '/')}`);
  });
});

/** Words that are planted in the default environment, and the scopes that may read each. */
const MARKS = {
  'marked-code': ['READ', 'DEPLOY'],
  'marked-log': ['READ', 'RUN', 'APPROVE'],
  'marked-event': ['READ', 'RUN', 'APPROVE'],
  'marked-state': ['READ'],
  'marked-project': ['READ', 'APPLY'],
  'marked-secret': [],
};
const marksIn = (text: string) => Object.keys(MARKS).filter((mark) => text.includes(mark));

const pawl = usePawl();
const keys = new Map<string[], Client>();
let [stranger, revoked, limited]: Client[] = [];
let streamPath: string;
let roots: Root[];
let samples: Samples;

beforeAll(async () => {
  const files = {
    'agent.py':
      'import pawl  # marked-code\nprint("marked" + "-log")\npawl.emit("marked" + "-event")\npawl.state.set("k", "marked" + "-state")\npawl.call("tool.pay.default")',
  };
  const tools = {
    pay: {
      type: 'mock',
      safety: { requiresApproval: true },
      operations: { default: { description: 'marked-project' } },
    },
  };
  const agent = await pawl.deployed(files, 'home');
  const { digest } = await grant(pawl, 'home', {
    tools,
    policy: { hitl: { interruptOn: { pay: { description: 'Pay' } } } },
  });
  const run = await agent.run({}, `${GATED_RUN} version { id }`);
  const asker = await pawl.deployed({ 'agent.py': 'import pawl\npawl.ask("Well?")' });
  const question = await asker.run({}, 'waits { id }');
  await setSecret(pawl, 'HOME', 'marked-secret');
  await pawl.must('scheduleSet', { name: 'home', agent: 'home', cron: '0 0 29 2 *' });
  await pawl.must('environmentCreate', { name: 'other' });

  for (const scopes of [...SCOPES.map((scope) => [scope]), SCOPES])
    keys.set(scopes, await pawl.withScopes(scopes));
  limited = await limitedKey(pawl, { agents: ['home'] });
  ({ streamPath } = await pawl.run(run.id, 'streamPath'));
  stranger = await pawl.withScopes(SCOPES, 'other');
  const { key, apiKey } = await pawl.must(
    'apiKeyCreate',
    { environment: 'default', name: 'old', scopes: SCOPES },
    'key apiKey { id }',
  );
  revoked = new Client(pawl.url, key);
  await revoked.query('{ __typename }');
  await pawl.must('apiKeyRevoke', { id: apiKey.id });

  roots = rootsOf(pawl.get(GraphQLSchemaHost).schema);
  const idOf = (id: string, ...fields: string[]) =>
    Object.fromEntries(fields.map((field) => [`${field}.id`, id]));
  samples = {
    ...idOf(run.id, 'run', 'runEvents', 'runLogs', 'runUpdates', 'runCancel', 'runSignal', 'runRepeat'),
    ...idOf(run.id, 'runPin'),
    ...idOf(run.pendingApprovals[0].id, 'approval', 'approvalDecide'),
    ...idOf(question.waits[0].id, 'questionAnswer'),
    ...idOf(run.version.id, 'version'),
    ...idOf(apiKey.id, 'apiKeyRevoke'),
    'snapshotPlan.files': uploadsOf(projectOf({})),
    'agentPromoteFrom.from': 'default',
    'secretSet.name': 'HOME',
    'secretDelete.name': 'HOME',
    versionId: run.version.id,
    agent: 'home',
    name: 'home',
    cron: '0 0 29 2 *',
    digest,
  };
});

/** Every row that is not the other environment's, in the tables that have such a column. */
async function homeRows() {
  const tables = await pawl.sql(
    `select table_name from information_schema.columns where table_schema = 'pawl' and column_name = 'environment' order by 1`,
  );
  return Promise.all(
    tables.map(({ tableName }) =>
      pawl.sql(
        `select t::text from pawl.${tableName} t where environment is distinct from 'other' order by 1`,
      ),
    ),
  );
}

/** What each root field answers, in one word. */
async function verdicts(client: Client, fields: Root[], given = samples) {
  const found: Record<string, string> = {};
  for (const root of fields) {
    const { value, error } = await ask(client, root, given);
    const code: string = error ?? value?.userErrors?.[0]?.code ?? (value === null ? 'NOT_FOUND' : 'answered');
    found[root.field.name] = code.endsWith('NOT_FOUND') ? 'NOT_FOUND' : error ? code : 'answered';
  }
  return found;
}

const all = (fields: Root[], verdict: unknown) =>
  Object.fromEntries(fields.map(({ field }) => [field.name, verdict]));
const openTo = (scopes: string[]) =>
  roots.filter(({ field }) => passes(FIELD_RULES.get(field.name)!, scopes));
const takesId = ({ field }: Root) => /[\da-f]{8}-[\da-f]{4}-/.test(callOf(field, samples));

it('has a rule for every query, mutation, subscription and route, and for nothing else', () => {
  expect(roots.map(({ field }) => field.name).sort()).toEqual([...FIELD_RULES.keys()].sort());
  expect([...routes].sort()).toEqual(Object.keys(ROUTE_RULES).sort());
});

describe('a refusal, which changes nothing,', () => {
  let before: unknown;
  beforeAll(async () => void (before = await homeRows()));
  afterEach(async () => expect(await homeRows()).toEqual(before));

  it('meets every field without a key, and with a revoked one', async () => {
    for (const client of [new Client(pawl.url, undefined), revoked!])
      expect(await verdicts(client, roots)).toEqual(all(roots, 'UNAUTHENTICATED'));
  });

  it("meets every field that a key's scopes do not cover", async () => {
    for (const [scopes, client] of keys) {
      const closed = roots.filter((root) => !openTo(scopes).includes(root));
      expect({ scopes, ...(await verdicts(client, closed)) }).toEqual({
        scopes,
        ...all(closed, 'FORBIDDEN'),
      });
    }
  });

  it("meets another environment's key that names this environment", async () => {
    const given = { ...samples, environment: 'default' };
    const naming = roots.filter(({ field }) => callOf(field, given).includes('environment:'));
    expect(await verdicts(stranger!, naming, given)).toEqual(all(naming, 'FORBIDDEN'));
  });

  it("meets another environment's key that knows an id, as if there were no such record", async () => {
    const byId = openTo(SCOPES).filter(takesId);
    expect(await verdicts(stranger!, byId)).toEqual(all(byId, 'NOT_FOUND'));
  });

  it("meets a limited key that knows the id of another key's run, or that reaches for a trigger", async () => {
    const byId = openTo(['RUN']).filter(takesId);
    expect(await verdicts(limited!, byId)).toEqual(all(byId, 'NOT_FOUND'));
    const isOpen = ({ field }: Root) =>
      field.name === 'runDispatch' || FIELD_RULES.get(field.name) === 'any key';
    const closed = roots.filter((root) => !byId.includes(root) && !isOpen(root));
    expect(await verdicts(limited!, closed)).toEqual(all(closed, 'FORBIDDEN'));
    const reads = roots.filter(({ operation }) => operation !== 'mutation');
    expect(marksIn(await crawl(limited!, reads, samples))).toEqual([]);
  });

  it("meets a limited key, and another environment's, at each route of a run that is not theirs", async () => {
    const id = samples['run.id'] as string;
    for (const client of [limited!, stranger!]) {
      const requests = Object.keys(ROUTE_RULES)
        .filter((route) => route.startsWith('GET /runs/:id'))
        .map((route) => get(client, route.slice(4).replace(/:\w+/g, id)));
      requests.push(post(client, '/agents/home/runs', {}, { 'last-event-id': `${id}:0` }));
      for (const request of requests)
        expect(await answerOf(request)).toMatchObject({ code: 'RUN_NOT_FOUND' });
    }
  });

  it("meets a stream's token everywhere but at its own run's stream", async () => {
    const token = streamPath.split('=')[1]!;
    const holder = new Client(pawl.url, token);
    expect(await verdicts(holder, roots)).toEqual(all(roots, 'UNAUTHENTICATED'));
    const opened = [];
    for (const [route, rule] of Object.entries(ROUTE_RULES)) {
      const [method, path] = route.split(' ') as [string, string];
      for (const id of rule === 'public' ? [] : [samples['run.id'], samples.versionId]) {
        const url = `${pawl.url}${path.replace(':id', id as string)}?token=${token}`;
        const { status, body } = await fetch(url, { method, headers: { authorization: `Bearer ${token}` } });
        await body?.cancel();
        if (![401, 404].includes(status)) opened.push(url);
      }
    }
    expect(opened).toEqual([pawl.url + streamPath]);
    expect((await fetch(pawl.url + streamPath.slice(0, -8))).status).toBe(401);
  });

  it("leaves another environment's key nothing to read, by any name, digest or path", async () => {
    expect(marksIn(await crawl(stranger!, roots, samples))).toEqual([]);
  });
});

it('guards each route as its rule says', async () => {
  const callers = { nobody: undefined, revoked: revoked!.key, key: stranger!.key, admin: pawl.key };
  const ADMITS: Record<string, string[]> = {
    public: Object.keys(callers),
    'any key': ['key', 'admin'],
    RUN: ['key', 'admin'],
    'READ|RUN|APPROVE': ['key', 'admin'],
    'DEPLOY+RUN': ['key', 'admin'],
    'DEPLOY+RUN+READ': ['key', 'admin'],
    admin: ['admin'],
    'its own token': [],
  };
  for (const [route, rule] of Object.entries(ROUTE_RULES)) {
    const [method, path] = route.split(' ') as [string, string];
    const admitted = [];
    for (const [name, key] of Object.entries(callers)) {
      const response = await fetch(pawl.url + path, {
        method,
        headers: key ? { authorization: `Bearer ${key}` } : {},
      });
      // Only someone who has been admitted is told that `:name` or `:id` names nothing.
      const isUnknown = /(AGENT|WORKFLOW|RUN)_NOT_FOUND/.test(await response.text());
      if (isUnknown || ![401, 403, 404].includes(response.status)) admitted.push(name);
    }
    expect({ route, admitted }).toEqual({ route, admitted: ADMITS[rule] });
  }
});

it.each(SCOPES)('lets %s read, through any chain of fields, just what is its to read', async (scope) => {
  const [, client] = [...keys].find(([scopes]) => scopes.join() === scope)!;
  const reads = openTo([scope]).filter(({ operation }) => operation !== 'mutation');
  const own = Object.entries(MARKS).filter(([, scopes]) => (scopes as string[]).includes(scope));
  expect(marksIn(await crawl(client, reads, samples))).toEqual(own.map(([mark]) => mark));
});

it('lets a limited key read, from a run of its own, no more than the run', async () => {
  const { id } = await answerOf(post(limited!, '/agents/home/runs'));
  const reads = roots.filter(({ field }) => field.name === 'run');
  expect(marksIn(await crawl(limited!, reads, { ...samples, 'run.id': id }))).toEqual([
    'marked-log',
    'marked-event',
  ]);
});

it('ends a subscription when its key is revoked', async () => {
  const { key, apiKey } = await pawl.must(
    'apiKeyCreate',
    { environment: 'default', name: 'brief', scopes: ['READ'] },
    'key apiKey { id }',
  );
  const events = new Client(pawl.url, key).subscribe('subscription { pendingApprovals { __typename } }');
  await events.next();
  await pawl.must('apiKeyRevoke', { id: apiKey.id });
  await pawl.must('runDispatch', { agent: 'home', wait: true });
  await expect(events.next()).rejects.toBeDefined();
});

// This comes last, because the mutations now take effect.
it('admits each scope, and the admin, to what their rules cover', async () => {
  const byId = openTo(SCOPES).filter(takesId);
  expect(await verdicts(keys.get(SCOPES)!, byId)).toEqual(all(byId, 'answered'));
  const admitted = expect.stringMatching(/^(answered|NOT_FOUND)$/);
  for (const [scopes, client] of keys)
    expect(await verdicts(client, openTo(scopes))).toEqual(all(openTo(scopes), admitted));
  // With no spec, packageAllow asks no index.
  expect(await verdicts(pawl, roots, { ...samples, environment: 'default', specs: [] })).toEqual(
    all(roots, admitted),
  );
});
