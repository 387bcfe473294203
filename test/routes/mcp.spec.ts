import { Client as McpClient, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { Client as OlderClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport as OlderTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { usePawl } from '../support/pawl.js';
import { applyProject, projectOf } from '../support/project.js';
import { limitedKey, post } from '../support/routes.js';
import { signal } from '../support/waits.js';

const ADD = `import pawl
PARAMS = [
    {"name": "a", "type": "integer", "label": "A", "required": True, "validation": {"max": 9}},
    {"name": "b", "type": "enum", "label": "B", "default": 1, "validation": {"options": [{"value": 1}, {"value": 2}]}},
]
pawl.output({"sum": pawl.params["a"] + pawl.params["b"], "session": pawl.run.session})
`;
const INPUT = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };

const pawl = usePawl();
beforeAll(async () => {
  await pawl.deployed({ 'agent.py': ADD }, 'add');
  await pawl.deployed({ 'agent.py': 'import pawl\npawl.output(pawl.wait("go"))' }, 'pause');
  await pawl.createAgent('PYTHON', 'empty');
  const add = {
    input: { schema: INPUT },
    steps: [{ id: 'a', agent: 'add', with: { a: '${input.n}' } }],
    output: { value: '${steps.a.output.sum}' },
  };
  await applyProject(pawl, projectOf({ agents: { add: { description: 'Adds.' } }, workflows: { add } }));
});

const info = { name: 'test', version: '1' };
const CLIENTS = {
  '1': () => [new OlderClient(info), OlderTransport],
  '2': () => [new McpClient(info, { versionNegotiation: { mode: 'auto' } }), StreamableHTTPClientTransport],
};

async function connect(key = pawl.key, major: keyof typeof CLIENTS = '2'): Promise<any> {
  const [client, Transport] = CLIENTS[major]() as any[];
  await client.connect(
    new Transport(new URL(`${pawl.url}/mcp`), {
      requestInit: { headers: { authorization: `Bearer ${key}` } },
    }),
  );
  onTestFinished(() => client.close());
  return client;
}

const namesFor = async (client: any) => (await client.listTools()).tools.map(({ name }: any) => name);
const refusal = (code: string) => ({ isError: true, content: [{ text: expect.stringContaining(code) }] });

it.each(['1', '2'] as const)(
  "lists and runs agents and workflows for version %s of the SDK's client",
  async (major) => {
    const client = await connect(pawl.key, major);
    expect((await client.listTools()).tools).toMatchObject([
      {
        name: 'add',
        description: 'Adds.',
        inputSchema: {
          required: ['a'],
          properties: { a: { type: 'integer', maximum: 9 }, b: { type: 'number', enum: [1, 2], default: 1 } },
        },
      },
      { name: 'pause', inputSchema: { type: 'object' } },
      { name: '_workflow_add', inputSchema: INPUT },
      { name: '_get_run' },
    ]);
    const result = await client.callTool({
      name: 'add',
      arguments: { a: 2 },
      _meta: { 'pawl/session': 's' },
    });
    expect(result.structuredContent).toEqual({ sum: 3, session: 's' });
    expect((await client.callTool({ name: '_workflow_add', arguments: { n: 4 } })).content).toEqual([
      { type: 'text', text: '5' },
    ]);
    expect(await client.callTool({ name: 'add', arguments: { a: 10 } })).toMatchObject(
      refusal('PARAM_INVALID'),
    );
    expect(
      await client.callTool({ name: 'add', arguments: { a: 1 }, _meta: { 'pawl/session': ['s'] } }),
    ).toMatchObject(refusal('INVALID_INPUT'));
  },
);

it('gives a limited key its own tools, and the results of its own runs that had to wait', async () => {
  const key = await limitedKey(pawl, { agents: ['pause'] });
  const [client, other] = [
    await connect(key.key),
    await connect((await limitedKey(pawl, { agents: ['pause'] })).key),
  ];
  expect(await namesFor(client)).toEqual(['pause', '_get_run']);
  expect(await client.callTool({ name: 'add', arguments: { a: 1 } })).toMatchObject(refusal('FORBIDDEN'));
  const { content, _meta } = await client.callTool({ name: 'pause' });
  const id = _meta['pawl/runId'];
  expect(content[0].text).toContain(`call _get_run with the id ${id}`);
  await signal(key, { id }, 'go', 'at last');
  expect((await client.callTool({ name: '_get_run', arguments: { id } })).content[0].text).toBe('at last');
  expect(await other.callTool({ name: '_get_run', arguments: { id } })).toMatchObject(
    refusal('RUN_NOT_FOUND'),
  );
});

it('refuses a batch, which would pass the rate limit as one request', async () => {
  expect((await post(pawl, '/mcp', [{ jsonrpc: '2.0', id: 1, method: 'ping' }])).status).toBe(400);
});
