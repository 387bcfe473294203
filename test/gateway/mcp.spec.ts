import { randomUUID } from 'node:crypto';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { createMcpHandler, fromJsonSchema, McpServer as NewestServer } from '@modelcontextprotocol/server';
import { z } from 'zod';
import { McpConnection } from '../../src/gateway/tools/mcp-connection.js';
import { bundleOf } from '../support/bundle.js';
import {
  LOOPBACK,
  node,
  python,
  resume,
  runGranted,
  sendJson,
  useRecordingServer,
} from '../support/gateway.js';
import { useHttpServer } from '../support/http.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf, setSecret } from '../support/project.js';
import { runWorkflow } from '../support/workflows.js';

const pawl = usePawl(LOOPBACK);
const TOKEN = 'the-token-of-the-tracker';
const sessions = new Map<string, StreamableHTTPServerTransport>();
let called: string[] = [];
/** The status with which the server refuses a session that it has forgotten. */
let forgotten = 404;
beforeEach(() => void (called = []));
beforeAll(() => setSecret(pawl, 'TRACKER_TOKEN', TOKEN));

/** It keeps sessions, and answers with event streams. */
const server = useHttpServer(async (request, response) => {
  if (request.headers.authorization !== `Bearer ${TOKEN}`) return void response.writeHead(401).end();
  const [, status, location] = /^\/moved\/(\d+)\/(.*)/.exec(request.url!) ?? [];
  if (status) return void response.writeHead(+status, { location: decodeURIComponent(location!) }).end();
  const session = request.headers['mcp-session-id'];
  const known = sessions.get(`${session}`);
  if (known) return known.handleRequest(request, response);
  if (session) return void response.writeHead(forgotten).end('No valid session ID provided');
  const tracker = new McpServer({ name: 'tracker', version: '1' });
  const offer = (name: string, answer: (query?: string) => object) =>
    tracker.registerTool(
      name,
      { inputSchema: { query: z.string().optional() } },
      async ({ query }, { sendNotification }) => {
        called.push(name);
        await sendNotification({
          method: 'notifications/progress',
          params: { progressToken: 'none', progress: 1 },
        });
        return { content: [], ...answer(query) };
      },
    );
  const text = (value: string) => ({ content: [{ type: 'text', text: value }] });
  offer('search', (query) => ({ structuredContent: { found: query } }));
  offer('whoami', () => text(`I am ${TOKEN}`));
  offer('broken', () => ({ ...text('no luck'), isError: true }));
  offer('close', () => text('closed'));
  offer('wipe', () => text('wiped'));
  offer('forget', () => (sessions.clear(), text('forgot')));
  offer('crash', () => (server.server.closeAllConnections(), {}));
  const transport: StreamableHTTPServerTransport = new StreamableHTTPServerTransport({
    sessionIdGenerator: randomUUID,
    onsessioninitialized: (id) => void sessions.set(id, transport),
    onsessionclosed: (id) => void sessions.delete(id),
  });
  await tracker.connect(transport);
  await transport.handleRequest(request, response);
});

const modern = useRecordingServer();

const READS = { safety: { sideEffects: false } };
const tracker = (Authorization = 'Bearer env:TRACKER_TOKEN', path = '/mcp') => ({
  tools: {
    tracker: {
      type: 'mcp',
      mcp: { transport: 'http', url: server.url + path, headers: { Authorization } },
      retry: { maxAttempts: 2 },
      operations: {
        search: READS,
        whoami: READS,
        broken: READS,
        close: {},
        forget: { safety: { trusted: true } },
        crash: { safety: { trusted: true } },
      },
    },
  },
});

it('calls the operations of the manifest in one session, and no others that the server offers', async () => {
  const files = python(
    'pawl.output([attempt(f"tool.tracker.{name}", {"query": "q"}) for name in ("search", "whoami", "broken", "wipe")])',
  );
  expect((await runGranted(pawl, files, tracker())).output).toEqual([
    { found: 'q' },
    'I am [masked]',
    'TOOL_ERROR',
    'NOT_IN_MANIFEST',
  ]);
  expect(called).toEqual(['search', 'whoami', 'broken']);
  expect(sessions.size).toBe(0);
});

it("serves the real MCP client at tool_url, with the manifest's list, approval and replay", async () => {
  const files = {
    'mcp.js': await bundleOf(`
      export { Client } from '@modelcontextprotocol/sdk/client/index.js';
      export { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';`),
    'agent.ts': `
      import * as pawl from 'pawl/agent';
      import { Client, StreamableHTTPClientTransport } from './mcp.js';
      const client = new Client({ name: 'agent', version: '1' });
      await client.connect(new StreamableHTTPClientTransport(new URL(pawl.toolUrl('tracker'))));
      const call = (name) => client.callTool({ name, arguments: { query: 'q' } }).catch((error) => error.message);
      pawl.output([(await client.listTools()).tools.map(({ name }) => name), await call('search'), await call('wipe'), await call('close')]);`,
  };
  const agent = { tools: ['tool.tracker.search', 'tool.tracker.close'] };
  const run = await resume(pawl, await runGranted(pawl, files, { ...tracker(), agent }));
  expect(run.output).toMatchObject([
    ['search', 'close'],
    { structuredContent: { found: 'q' } },
    expect.stringContaining('NOT_GRANTED'),
    { content: [{ text: 'closed' }] },
  ]);
  expect(called).toEqual(['search', 'close']);
});

it('does not repeat a side effect whose stream broke, and connects anew for the next call', async () => {
  const files = python(
    'pawl.output([attempt("tool.tracker.crash"), attempt("tool.tracker.search", {"query": "q"})])',
  );
  expect((await runGranted(pawl, files, tracker())).output).toEqual(['OUTCOME_UNKNOWN', { found: 'q' }]);
  expect(called).toEqual(['crash', 'search']);
});

it.each([404, 400])('starts a new session when the old one gets %d, and calls once', async (status) => {
  forgotten = status;
  const files = python(`from concurrent.futures import ThreadPoolExecutor
attempt("tool.tracker.forget")
found = list(ThreadPoolExecutor(3).map(lambda q: attempt("tool.tracker.search", {"query": q}), "abc"))
pawl.output([found, attempt("tool.tracker.forget"), attempt("tool.tracker.forget")])`);
  const { output } = await runGranted(pawl, files, tracker());
  expect(output).toEqual([[...'abc'].map((found) => ({ found })), 'forgot', 'forgot']);
  expect(called).toEqual(['forget', 'search', 'search', 'search', 'forget', 'forget']);
});

it.each([404, 400])('does not repeat a side effect that fails with %d in a live session', async (status) => {
  modern.handle = ({ json }, response) => {
    if (json?.id === undefined) return response.writeHead(202).end();
    const { id, method, params } = json;
    if (method === 'server/discover') return response.writeHead(500).end();
    if (method === 'tools/call') return response.writeHead(status).end('Paid, but no checkout session');
    const opening = { ...params, capabilities: { tools: {} }, serverInfo: { name: 'till', version: '1' } };
    const result = method === 'initialize' ? opening : {};
    sendJson(response, { jsonrpc: '2.0', id, result }, 200, { 'mcp-session-id': 'one' });
  };
  const till = { type: 'mcp', mcp: { url: modern.url }, operations: { pay: { safety: { trusted: true } } } };
  const run = await runGranted(pawl, python('pawl.output(attempt("tool.till.pay"))'), { tools: { till } });
  expect(run.output).toBe('TOOL_ERROR');
  expect(modern.seen.filter(({ json }) => json?.method === 'tools/call')).toHaveLength(1);
});

describe('a redirect', () => {
  const elsewhere = useRecordingServer();
  const searchBy = (status: number, location: string) =>
    runGranted(
      pawl,
      python('pawl.output(pawl.call("tool.tracker.search", {"query": "q"}))'),
      tracker(undefined, `/moved/${status}/${encodeURIComponent(location)}`),
    );

  it('is followed within its origin, if it keeps the request', async () => {
    expect((await searchBy(307, '/mcp/')).output).toEqual({ found: 'q' });
    expect((await searchBy(302, '/mcp/')).error.message).toContain('Correct mcp.url');
  });

  it("never takes the tool's token to another origin", async () => {
    expect((await searchBy(307, elsewhere.url)).error.message).toContain('Correct mcp.url');
    expect(elsewhere.seen).toEqual([]);
  });
});

it('speaks 2026-07-28 to a server that speaks nothing else, and to a client at tool_url', async () => {
  const handler = createMcpHandler(
    () => {
      const newest = new NewestServer({ name: 'newest', version: '1' });
      const inputSchema = fromJsonSchema({
        type: 'object',
        properties: { region: { type: 'string', 'x-mcp-header': 'Region' } },
      } as any);
      newest.registerTool(
        'locate',
        { inputSchema },
        (args: any) => (called.push('locate'), { content: [], structuredContent: args }),
      );
      return newest;
    },
    { legacy: 'reject' },
  );
  modern.handle = async ({ method, headers, body }, response) => {
    const answer = await handler.fetch(new Request(modern.url, { method, headers: headers as any, body }));
    response.writeHead(answer.status, Object.fromEntries(answer.headers)).end(await answer.text());
  };
  const files = {
    'mcp.js': await bundleOf(
      "export { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';",
    ),
    'agent.ts': `
      import * as pawl from 'pawl/agent';
      import { Client, StreamableHTTPClientTransport } from './mcp.js';
      const client = new Client({ name: 'agent', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
      await client.connect(new StreamableHTTPClientTransport(new URL(pawl.toolUrl('newest'))));
      const { tools } = await client.listTools();
      const result = await client.callTool({ name: tools[0].name, arguments: { region: 'eu' } });
      pawl.output([result, await pawl.call('tool.newest.locate', { region: 'us' })]);`,
  };
  const tools = { newest: { type: 'mcp', mcp: { url: modern.url }, operations: { locate: READS } } };
  const run = await runGranted(pawl, files, { tools });
  expect(run).toMatchObject({
    error: null,
    output: [{ structuredContent: { region: 'eu' } }, { region: 'us' }],
  });
  expect(Object.keys(run.output[0]._meta)).toEqual(['io.modelcontextprotocol/serverInfo']);
  expect(called).toEqual(['locate', 'locate']);
});

it.each([
  ['Basic env:TRACKER_TOKEN', 'answered 401'],
  ['Bearer env:UNSET', 'SECRET_MISSING'],
])('says why it cannot connect with %s', async (authorization, cause) => {
  const { error } = await runGranted(
    pawl,
    python('pawl.call("tool.tracker.search")'),
    tracker(authorization),
  );
  expect(error.message).toContain(cause);
});

describe.each(['application/json', 'text/event-stream'])('a large integer that comes as %s', (type) => {
  const ID = '12345678901234567891';
  const exact = useRecordingServer(({ json }, response) => {
    if (json?.id === undefined) return response.writeHead(202).end();
    const { id, method, params } = json;
    if (method === 'server/discover') return response.writeHead(500).end();
    if (method === 'initialize') {
      const result = { ...params, capabilities: { tools: {} }, serverInfo: { name: 'ids', version: '1' } };
      return sendJson(response, { jsonrpc: '2.0', id, result });
    }
    const result = `{"content": [], "_meta": {"n": 1}, "structuredContent":\n{"id": ${ID}, "share": 1.0, "name": "é"}}`;
    const message = `{"jsonrpc": "2.0", "id": ${id}, "result": ${result}}`;
    response.writeHead(200, { 'content-type': type });
    response.end(type.endsWith('json') ? message : `id: 1\ndata: ${message.replace('\n', '\ndata: ')}\n\n`);
  });
  const tools = () => ({ ids: { type: 'mcp', mcp: { url: exact.url }, operations: { find: READS } } });

  it('is exact in Python, by call and by tool_url, and is not rounded on its way back', async () => {
    const files = python(`
def post(arguments):
    body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "find", "arguments": arguments}}
    return fetch(pawl.tool_url("ids"), body, headers={"content-type": "application/json", "accept": "application/json, text/event-stream"})
found = pawl.call("tool.ids.find")
pawl.output([repr(found), repr(post({})["result"]["structuredContent"]), attempt("tool.ids.find", found), post(found)["error"]["message"]])`);
    expect((await runGranted(pawl, files, { tools: tools() })).output).toEqual([
      ...Array(2).fill(`{'id': ${ID}, 'share': 1.0, 'name': 'é'}`),
      'ARGUMENTS_INVALID',
      expect.stringMatching(/ARGUMENTS_INVALID.*as a string/),
    ]);
    expect(exact.seen.filter(({ json }) => json?.method === 'tools/call')).toHaveLength(2);
  });

  it('keeps its digits as a string in TypeScript and in a workflow', async () => {
    const files = node("pawl.output((await pawl.call('tool.ids.find')).id);");
    expect((await runGranted(pawl, files, { tools: tools() })).output).toBe(ID);
    const steps = [
      { id: 'one', uses: 'tool.ids.find' },
      { id: 'two', uses: 'tool.ids.find', with: { id: '${steps.one.output.id}' } },
    ];
    const flow = { steps, output: { value: '${steps.two.output.id}' } };
    await applyProject(pawl, projectOf({ tools: tools(), workflows: { flow } }));
    expect((await runWorkflow(pawl, 'flow')).output).toBe(ID);
    expect(exact.seen.at(-1)!.json.params.arguments).toEqual({ id: ID });
  });
});

describe.each(['application/json', 'text/event-stream'])('large answers that come at once as %s', (type) => {
  const CALLS = 6;
  const SIZE = 1_000_000;
  const held: (() => void)[] = [];
  /** It answers nobody until all have asked. */
  const bulk = useRecordingServer(({ json }, response) => {
    if (json?.id === undefined) return response.writeHead(202).end();
    const { id, method, params } = json;
    if (method === 'server/discover') return response.writeHead(500).end();
    if (method === 'initialize') {
      const result = { ...params, capabilities: { tools: {} }, serverInfo: { name: 'bulk', version: '1' } };
      return sendJson(response, { jsonrpc: '2.0', id, result });
    }
    held.push(() => {
      const result = { content: [{ type: 'text', text: 'x'.repeat(SIZE + params.arguments.n) }] };
      const message = JSON.stringify({ jsonrpc: '2.0', id, result });
      response.writeHead(200, { 'content-type': type });
      response.end(type.endsWith('json') ? message : `data: ${message}\r\n\r\n`);
    });
    if (held.length === CALLS) for (const answer of held.splice(0)) answer();
  });

  it('are in memory one at a time, though the calls are out together', async () => {
    let [inMemory, most] = [0, 0];
    const { call } = McpConnection.prototype;
    vi.spyOn(McpConnection.prototype, 'call').mockImplementation(async function (
      this: McpConnection,
      ...args
    ) {
      const answer = await call.apply(this, args);
      most = Math.max(most, ++inMemory);
      const { intake } = args[2];
      const close = intake.close.bind(intake);
      intake.close = () => (inMemory--, close());
      return answer;
    });
    const files = python(`from concurrent.futures import ThreadPoolExecutor
read = lambda n: len(pawl.call("tool.bulk.read", {"n": n})) - ${SIZE}
pawl.output(list(ThreadPoolExecutor(${CALLS}).map(read, range(${CALLS}))))`);
    const tools = { bulk: { type: 'mcp', mcp: { url: bulk.url }, operations: { read: READS } } };
    expect((await runGranted(pawl, files, { tools })).output).toEqual([...Array(CALLS).keys()]);
    expect(most).toBe(1);
  });
});
