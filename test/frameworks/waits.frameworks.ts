import { grant, useRecordingServer } from '../support/gateway.js';
import { PRICING } from '../support/model-server.js';
import { until } from '../support/until.js';
import { ended, makeDue, WAITING_RUN } from '../support/waits.js';
import { useFrameworks } from './support/frameworks.js';
import { say } from './support/refund-desk.js';

const { pawl, deployed, onWorker } = useFrameworks();

/** It calls two tools at once, and then repeats what they gave. */
const model = useRecordingServer((request, response) => {
  const results = request.json.messages.filter(({ role }: any) => role === 'tool');
  const calls = ['confirm', 'pause'].map((name) => ({ name, input: {} }));
  return say(results.map(({ content }: any) => content).join(' ') || calls, request, response);
});

const AI_SDK = `import { openai } from '@ai-sdk/openai';
import { stepCountIs, streamText, tool } from 'ai';
import * as pawl from 'pawl/agent';
import { z } from 'zod';

const inputSchema = z.object({});
const tools = {
  confirm: tool({ inputSchema, execute: () => pawl.ask('Go on?') }),
  pause: tool({ inputSchema, execute: async () => (await pawl.sleep(86400), 'rested') }),
};
const result = streamText({ model: openai.chat(pawl.model), prompt: 'Go.', tools, stopWhen: stepCountIs(3) });
pawl.output(await result.text);
`;

const langGraph = (isAsync: boolean) => {
  const [def, wait, suffix] = isAsync ? ['async def', 'await ', '_async'] : ['def', '', ''];
  return `import asyncio, pawl
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI
from langgraph.prebuilt import create_react_agent

@tool
${def} confirm() -> str:
    """Asks a person."""
    return ${wait}pawl.ask${suffix}("Go on?")

@tool
${def} pause() -> str:
    """Waits for a day."""
    ${wait}pawl.sleep${suffix}(86400)
    return "rested"

graph, turn = create_react_agent(ChatOpenAI(model=pawl.model), [confirm, pause]), {"messages": [("user", "Go.")]}
pawl.output(${isAsync ? 'asyncio.run(graph.ainvoke(turn))' : 'graph.invoke(turn)'}["messages"][-1].text)
`;
};

it.each([
  ['the AI SDK', { 'agent.ts': AI_SDK }],
  ["LangGraph's threads", { 'agent.py': langGraph(false) }],
  ["LangGraph's tasks", { 'agent.py': langGraph(true) }],
])('asks and sleeps in two tools at once, in %s', async (_, files) => {
  const agent = await deployed(files);
  await grant(pawl, agent.name, {
    providers: { openai: { type: 'openai', baseUrl: `${model.url}/v1`, pricing: { gpt: PRICING } } },
    agent: { model: 'openai/gpt' },
  });
  await onWorker('cold', async () => {
    const run = await agent.run({}, WAITING_RUN);
    expect(run.waits.map(({ kind }: any) => kind).sort(), run.logText).toEqual(['QUESTION', 'SLEEP']);
    const { id } = run.waits.find(({ kind }: any) => kind === 'QUESTION');
    await pawl.must('questionAnswer', { id, answer: { answer: 'yes' } });
    await until(async () => !['QUEUED', 'RUNNING'].includes((await pawl.run(run.id)).status));
    await makeDue(pawl, run, 'SLEEP');
    expect(await ended(pawl, run)).toMatchObject({ error: null, output: 'yes rested', attempt: 3 });
  });
  expect(model.seen).toHaveLength(2);
});
