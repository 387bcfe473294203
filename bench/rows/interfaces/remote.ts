import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createReadStream } from 'node:fs';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { createParser } from 'eventsource-parser';
import { request } from 'undici';
import { succeeded, type Client } from '../../../test/support/client.js';
import { uploadsOf } from '../../../test/support/folders.js';
import { sendProject } from '../../../test/support/project.js';
import { allPages, collect, digestOf, wholeOutline, type Way } from './way.js';

/** The fields that are read of any list's items. */
type Node = { value: unknown; position: number; key: string; verdict: string; downloadPath: string };

const fieldOf = <Key extends keyof Node>(nodes: Node[], key: Key): Node[Key][] =>
  nodes.map((node) => node[key]);

/** Gives what `read` makes of the command's stdout, and its stderr. */
export async function command<T>(
  { url, key }: Client,
  args: string[],
  read: (stdout: Readable) => Promise<T>,
  input?: object,
): Promise<[T, string]> {
  const env = { ...process.env, PAWL_URL: url, PAWL_KEY: key };
  const child = spawn(process.execPath, ['dist/src/cli/main.js', ...args], { env });
  child.stdin.end(JSON.stringify(input));
  const [result, said, [code]] = await Promise.all([
    read(child.stdout),
    text(child.stderr),
    once(child, 'exit'),
  ]);
  if (code !== 0) throw new Error(`pawl ${args.join(' ')}: ${said} ${String(result)}`);
  return [result, said];
}

export function throughCli(pawl: Client, admin: Client): Way {
  const json = async (args: string[], input?: object, client = pawl) =>
    JSON.parse((await command(client, [...args, '--json'], text, input))[0]);
  const output = async (args: string[], input?: object) => (await json(args, input)).output;
  return {
    run: (agent, params, session) =>
      output(['run', agent, '--params', '@-', ...(session ? ['--session', session] : [])], params),
    async stream(agent, params) {
      const [, said] = await command(pawl, ['run', agent, '--params', '@-'], text, params);
      return (said.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line));
    },
    values: async (id) => fieldOf(await json(['runs', 'stream', id]), 'value'),
    log: async (id) => (await command(pawl, ['logs', id], text))[0],
    journal: async (id) => fieldOf(await json(['audit', 'show', id]), 'position'),
    async timeline(id) {
      const [table] = await command(pawl, ['audit', 'show', id], text);
      return (table.match(/^\d+/gm) ?? []).map(Number);
    },
    runOnFile: (agent, path) => output(['run', agent, '--file', `data=${path}`]),
    download: async (id) => (await command(pawl, ['runs', 'download', id, 'data', '-o', '-'], digestOf))[0],
    keys: async (agent) => fieldOf(await json(['state', 'list', agent]), 'key'),
    clear: async (agent) => (await json(['state', 'clear', agent, '--yes'])).cleared,
    signal: ({ runId }, payload) => output(['signal', runId, 'go', '@-', '--wait'], payload),
    answer: ({ waitId }, answer) => output(['approvals', 'answer', waitId, '@-', '--wait'], answer),
    approve: ({ waitId }) => output(['approvals', 'approve', waitId, '--wait']),
    deploy: (agent, { path }) => json(['deploy', path, '--agent', agent]),
    plan: async ({ path }) => (await json(['plan', path])).risks.length,
    impact: async ({ path }) => (await json(['plan', path])).impact.calls,
    rehearse: async (agent, count) =>
      fieldOf((await json(['rehearse', agent, 'v1', '-n', `${count}`])).cases, 'verdict'),
    promote: (agent, to) => json(['promote', agent, '--from', 'default', '-e', to], undefined, admin),
  };
}

async function send({ url, key }: Client, path: string, body?: string | Readable, accept = '*/*') {
  const headers = { authorization: `Bearer ${key}`, accept, 'content-type': 'application/json' };
  const response = await request(new URL(path, url), { method: body ? 'POST' : 'GET', headers, body });
  if (response.statusCode >= 300) throw new Error(`${path}: ${await response.body.text()}`);
  return response.body;
}

/** Files travel over plain HTTP, whichever interface starts the run. */
const upload = async (pawl: Client, path: string): Promise<object> => ({
  data: ((await (await send(pawl, '/files?name=data', createReadStream(path))).json()) as { id: string }).id,
});

export function throughGraphql(pawl: Client, admin: Client): Way {
  const dispatch = async (input: object, selection: string) =>
    (await pawl.must('runDispatch', input, `run { ${selection} }`)).run;
  const run = async (agent: string, params: object, session?: string) =>
    (await dispatch({ agent, params, session, wait: true }, 'output')).output;
  const watch = (field: string, id: string, selection: string) =>
    collect(pawl.subscribe(`subscription ($id: ID!) { ${field}(id: $id) { ${selection} } }`, { id }));
  const moveOn = async (mutation: string, input: object) => {
    const { id } = (await pawl.must(mutation, input, 'run { id }')).run;
    return (await watch('runUpdates', id, 'output')).at(-1).output;
  };
  const page = (selection: string) => `nodes { ${selection} } pageInfo { hasNextPage endCursor }`;
  const listOf = (id: string, field: string, selection: string) =>
    allPages<Node>(async (range) => {
      const query = `query ($id: ID!, $first: Int, $after: String) {
        run(id: $id) { ${field}(first: $first, after: $after) { ${page(selection)} } } }`;
      return (await pawl.query(query, { id, ...range }))[field];
    });
  const ENTRY = 'position attempt type call uses detail body bodyBytes createdAt';
  return {
    run,
    stream: async (agent, params) =>
      fieldOf(await watch('runEvents', (await dispatch({ agent, params }, 'id')).id, 'value'), 'value'),
    values: async (id) => fieldOf(await listOf(id, 'events', 'value'), 'value'),
    log: async (id) => (await pawl.run(id, 'logText')).logText,
    journal: async (id) => fieldOf(await listOf(id, 'journal', ENTRY), 'position'),
    timeline: (id) =>
      wholeOutline(
        async (after) => (await pawl.run(id, `all: journalOutline(after: ${after}) { ${ENTRY} }`)).all,
      ),
    download: async (id) =>
      digestOf(await send(pawl, (await listOf(id, 'files', 'downloadPath'))[0]!.downloadPath)),
    async keys(agent) {
      const query = `query ($agent: String!, $first: Int, $after: String) {
        state(agent: $agent, first: $first, after: $after) { ${page('key bytes updatedAt')} } }`;
      return fieldOf(await allPages<Node>((range) => pawl.query(query, { agent, ...range })), 'key');
    },
    clear: async (agent) => (await pawl.must('stateClear', { agent }, 'cleared')).cleared,
    signal: ({ runId }, payload) => moveOn('runSignal', { id: runId, name: 'go', payload }),
    answer: ({ waitId }, answer) => moveOn('questionAnswer', { id: waitId, answer }),
    approve: ({ waitId }) => moveOn('approvalDecide', { id: waitId, decision: 'APPROVE' }),
    deploy: (agent, { files }) => pawl.must('agentDeploy', { agent, files: uploadsOf(files) }),
    plan: async ({ files }) => succeeded(await sendProject(pawl, 'snapshotPlan', files)).risks.length,
    impact: async ({ files }) =>
      (await pawl.must('snapshotPlan', { files: uploadsOf(files) }, 'impact { calls }', 'SnapshotInput'))
        .impact.calls,
    async rehearse(agent, count) {
      const input = { agent, versionNumber: 1, count };
      const { rehearsal } = await pawl.must('agentRehearse', input, 'rehearsal { cases { verdict } }');
      return fieldOf(rehearsal.cases, 'verdict');
    },
    promote: (agent, environment) => admin.must('agentPromoteFrom', { agent, from: 'default', environment }),
  };
}

export function throughHttp(pawl: Client): Way {
  const run = async (agent: string, params: object, session?: string) =>
    (
      (await (await send(pawl, `/agents/${agent}/runs`, JSON.stringify({ params, session }))).json()) as {
        output: unknown;
      }
    ).output;
  const follow = async (path: string, body?: string) => {
    const stream = { values: [] as unknown[], output: null as unknown };
    const parser = createParser({
      onEvent({ event, data }) {
        if (event === 'end') stream.output = JSON.parse(data).output;
        else if (!event) stream.values.push(JSON.parse(data));
      },
    });
    const decoder = new TextDecoder();
    for await (const chunk of await send(pawl, path, body, 'text/event-stream'))
      parser.feed(decoder.decode(chunk, { stream: true }));
    return stream;
  };
  return {
    run,
    stream: async (agent, params) =>
      (await follow(`/agents/${agent}/runs`, JSON.stringify({ params }))).values,
    values: async (id) => (await follow(`/runs/${id}/events`)).values,
    runOnFile: async (agent, path) => run(agent, await upload(pawl, path)),
    async signal({ runId, callbackUrl }, payload) {
      await (await send(pawl, callbackUrl, JSON.stringify(payload))).dump();
      return (await follow(`/runs/${runId}/events`)).output;
    },
  };
}

export async function throughMcp({ url, key }: Client): Promise<Way & { close(): Promise<void> }> {
  const client = new McpClient({ name: 'benchmark', version: '1' });
  const requestInit = { headers: { authorization: `Bearer ${key}` } };
  await client.connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
  return {
    async run(name, params, session) {
      const _meta = { 'pawl/session': session };
      return (await client.callTool({ name, arguments: { ...params }, _meta })).structuredContent;
    },
    close: () => client.close(),
  };
}
