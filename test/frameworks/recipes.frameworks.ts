import { randomUUID } from 'node:crypto';
import { succeeded, type AgentClient } from '../support/client.js';
import { blocksOf } from '../support/docs.js';
import { GATED_RUN, grant, resume, sendJson, useRecordingServer } from '../support/gateway.js';
import { PRICING, sse } from '../support/model-server.js';
import { until } from '../support/until.js';
import { useFrameworks } from './support/frameworks.js';
import { say } from './support/refund-desk.js';
import { FORMATS } from './support/vendor-formats.js';

const PAGE = 'docs/guides/frameworks.md';
const [aiSdk, openaiAgents] = blocksOf(PAGE, 'ts') as [string, string];
const [langgraph, saver] = blocksOf(PAGE, 'python') as [string, string];

const { pawl, deployed, onWorker, onDoomedWorker } = useFrameworks({ PAWL_WORKER_TIMEOUT_SECONDS: '5' });
const shop = useRecordingServer((_, response) => sendJson(response, { receipt: 'rcpt-1' }));

/** It refunds when it is asked to, and otherwise says something that it never says again. */
const model = useRecordingServer((request, response) => {
  const last = JSON.stringify((request.json.messages ?? request.json.input).at(-1));
  if (last.includes('Fail')) return sendJson(response, { error: { message: 'No such model.' } }, 400);
  const refund = [{ name: 'refund', input: { order: 'A-1' } }];
  return say(last.includes('Refund A-1') ? refund : `Reply ${randomUUID()}`, request, response);
});

async function granted(files: Record<string, string>) {
  const agent = await deployed(files);
  await grant(pawl, agent.name, {
    providers: { openai: { type: 'openai', baseUrl: `${model.url}/v1`, pricing: { gpt: PRICING } } },
    agent: { model: 'openai/gpt' },
    tools: {
      shop: {
        type: 'http',
        http: { baseUrl: shop.url },
        operations: { refund: { method: 'POST', path: '/refunds' } },
      },
    },
  });
  return agent;
}

const send = async (agent: AgentClient, session: string, message: string): Promise<string> =>
  succeeded(await agent.dispatch({ session, params: { message } })).run.id;

/** What a reader that heeds `replacesFrom` is left with. */
async function shown(id: string) {
  const { events } = await pawl.run(id, 'events(first: 200) { nodes { position value replacesFrom } }');
  let kept: any[] = [];
  for (const event of events.nodes)
    kept = [...kept.filter(({ position }) => position < (event.replacesFrom ?? Infinity)), event];
  return kept.map(({ value }) => value);
}

/** Waits for a turn's end, and gives its reply, which has to be what was streamed. */
async function replyOf(id: string): Promise<string> {
  const run = await pawl.waitForRun(id);
  expect(run, run.logText).toMatchObject({ status: 'SUCCEEDED', error: null });
  const pieces = await shown(id);
  expect(pieces.length).toBeGreaterThan(1);
  expect(pieces.join('')).toBe(run.output);
  return run.output;
}

const lastPrompt = () =>
  model.seen.at(-1)!.body.match(/Hello|Refund A-1|rcpt-1|Too late|Thanks|Fail|(Reply|Lost) [\w-]+/g);

describe.each([
  ['the AI SDK', { 'agent.ts': aiSdk }],
  ['OpenAI Agents', { 'agent.ts': openaiAgents }],
  ['LangGraph', { 'agent.py': langgraph, 'session_saver.py': saver }],
])('the recipe for %s', (_, files) => {
  let agent: AgentClient;
  beforeAll(async () => void (agent = await granted(files)));

  it('streams and remembers three turns sent at once, with an approval and a new worker amid them', async () => {
    const ids: string[] = [];
    for (const message of ['Hello', 'Refund A-1', 'Thanks']) ids.push(await send(agent, 'one', message));
    const suspended = await onWorker('warm', () => pawl.waitForRun(ids[1]!, GATED_RUN));
    await onWorker('cold', async () => {
      await resume(pawl, suspended);
      const [first, second] = [await replyOf(ids[0]!), await replyOf(ids[1]!), await replyOf(ids[2]!)];
      expect(lastPrompt()).toEqual(['Hello', first, 'Refund A-1', 'rcpt-1', second, 'Thanks']);
    });
    expect(model.seen).toHaveLength(4);
    expect(shop.seen.map(({ json }) => json)).toEqual([{ order: 'A-1' }]);
  });

  it('tells the model of a rejection, and fails a turn whose model fails', () =>
    onWorker('cold', async () => {
      const id = await send(agent, 'two', 'Refund A-1');
      await resume(pawl, await pawl.waitForRun(id, GATED_RUN), 'REJECT', { comment: 'Too late' });
      await replyOf(id);
      expect(lastPrompt()).toEqual(['Refund A-1', 'Too late']);
      expect(shop.seen).toEqual([]);

      const failed = await pawl.waitForRun(await send(agent, 'two', 'Fail'));
      expect(failed.error.message).toContain('No such model.');
    }));

  it('replaces the words of an answer that was lost with its worker, and does not remember them', async () => {
    const usual = model.handle;
    model.handle = ({ url, json }, response) => {
      const { events } = FORMATS[url.split('/').at(-1)!]!(`Lost ${randomUUID()}`, json.model);
      response.writeHead(200, { 'content-type': 'text/event-stream' });
      for (const event of events.slice(0, 4)) response.write(sse(event));
    };
    const id = await send(agent, 'three', 'Hello');
    await onDoomedWorker(() => until(async () => (await shown(id)).length > 1));
    model.handle = usual;
    await onWorker('cold', async () => {
      const reply = await replyOf(id);
      await replyOf(await send(agent, 'three', 'Thanks'));
      expect(lastPrompt()).toEqual(['Hello', reply, 'Thanks']);
    });
  });
});

describe("LangGraph's checkpointer", () => {
  it('resumes exactly when it saves after every step, from threads of its own', async () => {
    const eager = langgraph.replace(', durability="exit"', '');
    expect(eager).not.toBe(langgraph);
    const agent = await granted({ 'agent.py': eager, 'session_saver.py': saver });
    const ids = [await send(agent, 'one', 'Refund A-1'), await send(agent, 'one', 'Thanks')];
    await onWorker('cold', async () => {
      await resume(pawl, await pawl.waitForRun(ids[0]!, GATED_RUN));
      const [reply] = [await replyOf(ids[0]!), await replyOf(ids[1]!)];
      expect(lastPrompt()).toEqual(['Refund A-1', 'rcpt-1', reply, 'Thanks']);
    });
  });

  it('keeps an interrupt for a later turn to resume', async () => {
    const code = `import pawl
from langgraph.graph import START, StateGraph
from langgraph.types import Command, interrupt
from session_saver import SessionSaver
builder = StateGraph(dict).add_node("ask", lambda state: {"said": [state["first"], interrupt("And?")]})
graph = builder.add_edge(START, "ask").compile(checkpointer=SessionSaver())
config, message = {"configurable": {"thread_id": "main"}}, pawl.params["message"]
turn = Command(resume=message) if graph.get_state(config).interrupts else {"first": message}
pawl.output(graph.invoke(turn, config, durability="exit").get("said"))
`;
    const agent = await deployed({ 'agent.py': code, 'session_saver.py': saver });
    await send(agent, 'one', 'Hello');
    const id = await send(agent, 'one', 'Thanks');
    const run = await onWorker('cold', () => pawl.waitForRun(id));
    expect(run).toMatchObject({ error: null, output: ['Hello', 'Thanks'] });
  });
});
