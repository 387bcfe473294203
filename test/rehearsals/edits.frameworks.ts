// Makes small edits at random, labels each by running it for real, and counts what the rehearsal makes of them.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/cli.js';
import { codesOf, type AgentClient } from '../support/client.js';
import { journalOf, LOOPBACK, sendJson, useRecordingServer } from '../support/gateway.js';
import { answerAsVendor, useModelServer } from '../support/model-server.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';

const pawl = usePawl(LOOPBACK);
const shop = useRecordingServer((_, response) => sendJson(response, { item: 'kettle', total: 40 }));
const vendor = useModelServer();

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
  { name: 'greeter', edits: 15, files: example('greeter'), params: [{ name: 'Ada', language: 'fr' }] },
  {
    name: 'router',
    edits: 20,
    files: example('triage-workflow/router'),
    params: [{ area: 'login', severity: 'high' }],
  },
  { name: 'support', edits: 45, files: example('support-agent/agent'), params: [{}] },
  { name: 'typed', edits: 20, files: { 'agent.ts': TYPESCRIPT }, params: [{ complaint: 'Broken.' }] },
];

let seed = 17;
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
  'reworded text': (code) => once(code, /(?<=")[\w ]{3,}/g, (text) => `${text}x`),
  'deleted line': (code) => once(code, STATEMENT, () => ''),
  'swapped lines': (code) =>
    once(code, /^[a-z].*[^:\n]\n[a-z].*[^:\n]\n/gm, (two) => two.replace(/(.*\n)(.*\n)/, '$2$1')),
  'added logging': (code, isPython) =>
    once(code, STATEMENT, (line) => `${isPython ? 'print' : 'console.log'}("here")\n${line}`),
  'new optional param': (code) =>
    code.replace(/^\]/m, `{"name": "p${below(99)}", "type": "string", "default": ""},\n]`),
  'renamed variable': (code) =>
    code.replace(/\b(?:order_id|TEAMS|hours(?!")|answer|requested_at)\b/g, `$&_${below(99)}`),
};

/** What a run asked for, but for times and keys. */
const callsOf = async (id: string) =>
  (await journalOf(pawl, id))
    .filter(({ type }) => type === 'CALL' || type === 'DENIAL')
    .map(({ uses, body }) => `${uses} ${body.replace(/\d{4}-\d\d-\d\dT[\d:+]+|[\da-f-]{36}/g, '')}`);

async function runAll(agent: AgentClient, all: object[]) {
  const runs = await Promise.all(all.map((params) => agent.run(params, 'id status')));
  return Promise.all(runs.map(async ({ id, status }) => ({ status, calls: await callsOf(id) })));
}

it('refuses the edits that crash on a recorded path, and none that is harmless', async () => {
  vendor.handle = (request, response) =>
    request.url.endsWith('/completions') && request.json?.messages?.[0]?.content
      ? answerAsVendor(request, response)
      : sendJson(response, { error: { message: 'Bad request.' } }, 400);
  const { providers, agent: models } = vendor.granting();
  const operations = {
    order: { method: 'GET', path: '/orders/{id}' },
    refund: { method: 'POST', path: '/refunds', safety: { trusted: true } },
  };
  const names = SUBJECTS.flatMap(({ name }) => [name, `${name}-twin`]);
  const agents = Object.fromEntries(names.map((name) => [name, { ...models, tools: ['shop'] }]));
  await applyProject(
    pawl,
    projectOf({
      providers,
      agents,
      tools: { shop: { type: 'http', http: { baseUrl: shop.url }, operations } },
    }),
  );

  const results: { edit: string; label: string; refused: boolean }[] = [];
  for (const { name, edits, files, params } of SUBJECTS) {
    const [agent, twin] = [await pawl.deployed(files, name), await pawl.deployed(files, `${name}-twin`)];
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
      const label = failures.includes(true)
        ? 'crashes on a recorded path'
        : failures.includes(false)
          ? 'crashes after a new call'
          : 'harmless';
      [shop.seen, vendor.seen] = [[], []];
      const refused = codesOf(await agent.deploy(edited, { activate: false })).includes('REHEARSAL_FAILED');
      expect([shop.seen, vendor.seen]).toEqual([[], []]);
      const line = code.split('\n').find((each) => !original.includes(each)) ?? '';
      results.push({ edit: `${name}, ${kind}: ${line.trim()}`, label, refused });
    }
  }

  const share = (label: string) => {
    const alike = results.filter((each) => each.label === label);
    const refused = alike.filter((each) => each.refused).length;
    console.log(`${label}: ${refused} of ${alike.length} refused`);
    return refused / alike.length;
  };
  console.log(
    'Missed:',
    results.filter(({ label, refused }) => label !== 'harmless' && !refused),
  );
  const [onPath, , harmless] = ['crashes on a recorded path', 'crashes after a new call', 'harmless'].map(
    share,
  );
  expect(onPath).toBeGreaterThanOrEqual(0.95);
  expect(harmless).toBe(0);
});
