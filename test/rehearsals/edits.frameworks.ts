// Makes small edits at random, labels each by running it for real, and counts what the rehearsal makes of them.
import { randomUUID } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { useFrameworks } from '../frameworks/support/frameworks.js';
import { REQUIREMENTS } from '../frameworks/support/packages.js';
import { say } from '../frameworks/support/refund-desk.js';
import { ROOT } from '../support/cli.js';
import { codesOf, succeeded, type AgentClient } from '../support/client.js';
import { blocksOf } from '../support/docs.js';
import { journalOf, sendJson, useRecordingServer } from '../support/gateway.js';
import { answerAsVendor, useModelServer } from '../support/model-server.js';
import { applyProject, projectOf } from '../support/project.js';

const { pawl, deployed, onWorker } = useFrameworks();
const shop = useRecordingServer((_, response) => sendJson(response, { item: 'kettle', total: 40 }));
const vendor = useModelServer();

const RECIPES = 'docs/guides/frameworks.md';
const [aiSdk, openaiAgents] = blocksOf(RECIPES, 'ts') as [string, string];
const [langgraph, saver] = blocksOf(RECIPES, 'python') as [string, string];

const recipe = (name: string, files: Record<string, string>) => ({
  name,
  edits: 8,
  files: { ...REQUIREMENTS['agent.py' in files ? 'PYTHON' : 'NODE'], ...files },
  params: [{ message: 'Refund A-1' }],
});

const example = (folder: string): Record<string, string> =>
  Object.fromEntries(
    readdirSync(join(ROOT, 'examples', folder), { withFileTypes: true })
      .filter((entry) => entry.isFile())
      .map(({ name, parentPath }) => [name, readFileSync(join(parentPath, name), 'utf8')]),
  );

const TYPESCRIPT = `import * as pawl from 'pawl/agent';
export const PARAMS = [
  { name: 'complaint', type: 'string' },
] as const;

const { complaint } = pawl.params;
const order = await pawl.call("tool.shop.order", { id: "A-1" });
const content = "Reply about the " + order.item.toUpperCase() + ": " + complaint.trim();
const body = JSON.stringify({ model: pawl.model, messages: [{ role: "user", content }] });
const response = await fetch(process.env.OPENAI_BASE_URL + "/chat/completions", { method: "POST", body });
const answer = await response.json();
await pawl.call("tool.shop.refund", { amount: order.total, key: crypto.randomUUID() });
pawl.output({ reply: answer.choices[0].message.content.trim(), refunded: order.total.toFixed(2) });
`;

const SUBJECTS = [
  { name: 'greeter', edits: 10, files: example('greeter'), params: [{ name: 'Ada', language: 'fr' }] },
  {
    name: 'router',
    edits: 15,
    files: example('triage-workflow/router'),
    params: [{ area: 'login', severity: 'high' }],
  },
  { name: 'support', edits: 36, files: example('support-agent/agent'), params: [{}] },
  { name: 'typed', edits: 15, files: { 'agent.ts': TYPESCRIPT }, params: [{ complaint: 'Broken.' }] },
  recipe('ai-sdk', { 'agent.ts': aiSdk }),
  recipe('openai-agents', { 'agent.ts': openaiAgents }),
  recipe('langgraph', { 'agent.py': langgraph, 'session_saver.py': saver }),
];

let seed: number;
const below = (limit: number) => (seed = (seed * 48_271) % 2_147_483_647) % limit;

/** Changes one match, below the declaration of the params. */
function once(code: string, pattern: RegExp, change: (found: string) => string) {
  const start = code.search(/^\]/m);
  const matches = [...code.matchAll(pattern)].filter(({ index }) => index > start);
  const match = matches[below(matches.length || 1)];
  return match
    ? code.slice(0, match.index) + change(match[0]) + code.slice(match.index + match[0].length)
    : code;
}

const STATEMENT = /^(?!else|except)[a-z].*[^:\n]\n/gm;
const EDITS: Record<string, (code: string, isPython: boolean) => string> = {
  'misspelt name': (code) => once(code, /\b[a-z_]{4,}(?=[.([])/g, (name) => name.slice(0, -1)),
  'misspelt member': (code) => once(code, /(?<=\.)[a-zA-Z]{4,}/g, (name) => `${name}s`),
  'reworded text': (code) => once(code, /(?<=["'])[\w ]{3,}/g, (text) => `${text}x`),
  'deleted line': (code) => once(code, STATEMENT, () => ''),
  'swapped lines': (code) =>
    once(code, /^[a-z].*[^:\n]\n[a-z].*[^:\n]\n/gm, (two) => two.replace(/(.*\n)(.*\n)/, '$2$1')),
  'added logging': (code, isPython) =>
    once(code, STATEMENT, (line) => `${isPython ? 'print' : 'console.log'}("here")\n${line}`),
  'new optional param': (code) =>
    code.replace(/^\]/m, `{"name": "p${below(99)}", "type": "string", "default": ""},\n]`),
  'renamed variable': (code) =>
    code.replace(/\b(?:order_id|TEAMS|hours(?!")|answer|requested_at|result|builder)\b/g, `$&_${below(99)}`),
};

/** What a run asked for, but for times, keys, and the checkpoints that hold those. */
const callsOf = async (id: string) =>
  (await journalOf(pawl, id))
    .filter(({ type }) => type === 'CALL' || type === 'DENIAL')
    .map(
      ({ uses, body }) =>
        `${uses} ${body.replace(/\d{4}-\d\d-\d\dT[\d:+]+|[\da-f-]{36}|[\w+/=]{100,}/g, '')}`,
    );

async function runAll(agent: AgentClient, all: object[]) {
  const run = async (params: object) =>
    succeeded(await agent.dispatch({ params, session: randomUUID(), wait: true }, 'id status')).run;
  const runs = await Promise.all(all.map(run));
  return Promise.all(runs.map(async ({ id, status }) => ({ status, calls: await callsOf(id) })));
}

beforeEach(() => {
  seed = 17;
  vendor.handle = (request, response) => {
    const { messages, input, tools } = request.json ?? {};
    if (!/\/(completions|responses)$/.test(request.url) || !(messages ?? input)?.[0]?.content)
      return sendJson(response, { error: { message: 'Bad request.' } }, 400);
    if (!tools) return answerAsVendor(request, response);
    const refund = [{ name: 'refund', input: { order: 'A-1' } }];
    return say(request.body.includes('kettle') ? 'It is paid back.' : refund, request, response);
  };
});

function grantTo(...all: AgentClient[]) {
  const { providers, agent: models } = vendor.granting();
  const operations = {
    order: { method: 'GET', path: '/orders/{id}' },
    refund: { method: 'POST', path: '/refunds', safety: { trusted: true } },
  };
  const tools = { shop: { type: 'http', http: { baseUrl: shop.url }, operations } };
  const agents = Object.fromEntries(all.map(({ name }) => [name, { ...models, tools: ['shop'] }]));
  return applyProject(pawl, projectOf({ providers, agents, tools }));
}

const [ON_PATH, OFF_PATH, HARMLESS] = ['crashes on a recorded path', 'crashes after a new call', 'harmless'];
const results: { label: string; refused: boolean }[] = [];

it.each(SUBJECTS)(
  'refuses no harmless edit of $name, and sends nothing',
  async ({ edits, files, params }) => {
    // Each edit is run for real on the twin.
    const [agent, twin] = [await deployed(files), await deployed(files)];
    await grantTo(agent, twin);
    await onWorker('cold', async () => {
      const recorded = await runAll(agent, params);
      expect(recorded.map(({ status }) => status)).toEqual(params.map(() => 'SUCCEEDED'));
      const entry = 'agent.py' in files ? 'agent.py' : 'agent.ts';
      const original = (files as Record<string, string>)[entry]!;
      const tried = new Set([original]);
      for (const goal = results.length + edits; results.length < goal;) {
        const [kind, change] = Object.entries(EDITS)[below(Object.keys(EDITS).length)]!;
        const code = change(original, entry === 'agent.py');
        if (tried.size === tried.add(code).size) continue;
        const edited = { ...files, [entry]: code };
        if (!(await twin.deploy(edited, { rehearse: false })).activated) continue;
        const failures = (await runAll(twin, params)).map(({ status, calls }, index) =>
          status === 'SUCCEEDED' ? null : calls.every((call) => recorded[index]!.calls.includes(call)),
        );
        const label = failures.includes(true) ? ON_PATH : failures.includes(false) ? OFF_PATH : HARMLESS;
        [shop.seen, vendor.seen] = [[], []];
        const deployment = await agent.deploy(edited, { activate: false });
        const refused = codesOf(deployment).includes('REHEARSAL_FAILED');
        const line = code.split('\n').find((each) => !original.split('\n').includes(each)) ?? '';
        console.log(`${label}, ${/Rehearsed.*/.exec(deployment.version.buildLog)}, ${kind} ${line.trim()}`);
        expect([shop.seen, vendor.seen, refused && label === HARMLESS]).toEqual([[], [], false]);
        results.push({ label, refused });
      }
    });
  },
);

it('has refused 95% of the edits that crash on a recorded path', () => {
  const [onPath] = [ON_PATH, OFF_PATH, HARMLESS].map((label) => {
    const alike = results.filter((each) => each.label === label);
    const refused = alike.filter((each) => each.refused).length;
    console.log(`${label}: ${refused} of ${alike.length} refused`);
    return refused / alike.length;
  });
  expect(onPath).toBeGreaterThanOrEqual(0.95);
});
