import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { text } from 'node:stream/consumers';
import { parseJson } from '../../src/gateway/index.js';
import { RUN, type Client } from './client.js';
import { useHttpServer } from './http.js';
import { applyProject, projectOf, type ProjectSpecs } from './project.js';

export const LOOPBACK = { variables: { PAWL_EGRESS_ALLOW: '127.0.0.1' } };
export const GATED_RUN = `${RUN} costUsd superseded pendingApprovals { id uses arguments description allowedDecisions }`;

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  json: any;
}

export const sendJson = (response: ServerResponse, value: unknown, status = 200, headers = {}) =>
  void response
    .writeHead(status, { 'content-type': 'application/json', ...headers })
    .end(JSON.stringify(value));

type Handler = (request: Seen, response: ServerResponse) => unknown;

/** A server that keeps what it is sent. It echoes, unless a test sets `handle`. Both are reset for each test. */
export function useRecordingServer(usual?: Handler) {
  const echo: Handler = ({ method, url, json }, response) => sendJson(response, { method, url, json });
  const recorder = {
    seen: [] as Seen[],
    handle: usual ?? echo,
    lines: () => recorder.seen.map(({ method, url }) => `${method} ${url}`),
  };
  const server = useHttpServer(async (request, response) => {
    const body = await text(request);
    const json = body.startsWith('{') ? parseJson(body) : undefined;
    const seen = { method: request.method!, url: request.url!, headers: request.headers, body, json };
    recorder.seen.push(seen);
    recorder.handle(seen, response);
  });
  beforeEach(() => void Object.assign(recorder, { seen: [], handle: usual ?? echo }));
  return Object.defineProperty(recorder, 'url', { get: () => server.url }) as typeof recorder & {
    url: string;
  };
}

/** `order` reads, `note` is a trusted side effect, and `refund` needs approval. */
export const shopAt = (baseUrl: string, more: object = {}) => ({
  type: 'http',
  http: { baseUrl },
  operations: {
    order: { method: 'GET', path: '/orders/{id}', effects: ['shop.read'] },
    note: { method: 'POST', path: '/notes', effects: ['shop.write'], safety: { trusted: true } },
    refund: {
      method: 'POST',
      path: '/refunds',
      effects: ['shop.money'],
      schema: {
        type: 'object',
        required: ['amount'],
        properties: { amount: { type: 'number', maximum: 100 } },
      },
    },
  },
  ...more,
});

const PRELUDE = {
  'agent.py': `import json, os, time, urllib.error, urllib.request, pawl
def attempt(uses, args=None):
    try:
        return pawl.call(uses, args)
    except pawl.CallError as error:
        return error.code
def fetch(url, body=None, method=None, headers={}):
    data = json.dumps(body).encode() if isinstance(body, (dict, list)) else body
    try:
        return json.load(urllib.request.urlopen(urllib.request.Request(url, data, headers, method=method)))
    except urllib.error.HTTPError as error:
        return error.headers["pawl-error"] or error.code
def ask(prompt, **more):
    body = {"model": pawl.model, "messages": [{"role": "user", "content": prompt}], **more}
    answer = fetch(os.environ["OPENAI_BASE_URL"] + "/chat/completions", body)
    return answer["choices"][0]["message"]["content"] if isinstance(answer, dict) else answer
`,
  'agent.ts': `import * as pawl from 'pawl/agent';
const attempt = (uses, args) => pawl.call(uses, args).catch((error) => error.code);
async function ask(content, more = {}) {
  const body = JSON.stringify({ model: pawl.model, messages: [{ role: 'user', content }], ...more });
  const answer = await (await fetch(process.env.OPENAI_BASE_URL + '/chat/completions', { method: 'POST', body })).json();
  return answer.error?.code ?? answer.choices[0].message.content;
}
`,
};

/** An agent's files, with `attempt`, `ask` and in Python `fetch` at hand. They give a refusal's code as their value. */
export const python = (code: string) => ({ 'agent.py': PRELUDE['agent.py'] + code });
export const node = (code: string) => ({ 'agent.ts': PRELUDE['agent.ts'] + code });

export type Grant = Omit<ProjectSpecs, 'agents' | 'policies'> & { agent?: object; policy?: object };

/** Applies a project in which this one agent has every tool, unless `agent.tools` says otherwise. */
export function grant(client: Client, name: string, { agent, policy, ...specs }: Grant) {
  const spec = { tools: Object.keys(specs.tools ?? {}), ...(policy && { policy: 'rules' }), ...agent };
  return applyProject(
    client,
    projectOf({ ...specs, agents: { [name]: spec }, policies: policy && { rules: policy } }),
  );
}

export async function granted(client: Client, files: Record<string, string>, specs: Grant) {
  const agent = await client.deployed(files);
  await grant(client, agent.name, specs);
  return agent;
}

/** Deploys, grants and runs, until the run has ended or is suspended. */
export async function runGranted(client: Client, files: Record<string, string>, specs: Grant) {
  return (await granted(client, files, specs)).run({}, GATED_RUN);
}

export const decide = (client: Client, id: string, decision = 'APPROVE', more: object = {}) =>
  client.mutate('approvalDecide', { id, decision, ...more }, 'run { id status }');

/** Decides all that a run waits for, and gives the run once it is at rest again. */
export async function resume(client: Client, run: any, decision = 'APPROVE', more: object = {}) {
  expect(run).toMatchObject({ status: 'SUSPENDED', error: null });
  for (const { id } of run.pendingApprovals)
    expect((await decide(client, id, decision, more)).userErrors).toEqual([]);
  return client.waitForRun(run.id, GATED_RUN);
}

export async function journalOf(client: Client, id: string): Promise<any[]> {
  return (
    await client.run(id, 'journal(first: 200) { nodes { position attempt type call uses detail body } }')
  ).journal.nodes;
}
