// LangGraph with a checkpointer, parallel branches and a ToolNode, streaming.
import { randomUUID } from 'node:crypto';
import { HumanMessage, SystemMessage } from '@langchain/core/messages';
import { tool } from '@langchain/core/tools';
import { Annotation, MemorySaver, MessagesAnnotation, Send, START, StateGraph } from '@langchain/langgraph';
import { ToolNode, toolsCondition } from '@langchain/langgraph/prebuilt';
import { ChatOpenAI } from '@langchain/openai';
import * as pawl from 'pawl/agent';
import { z } from 'zod';

const batch = randomUUID();
const started = new Date().toISOString();

const tools = [
  tool(({ order }) => pawl.call('tool.shop.order', { id: order, request_id: randomUUID() }), {
    name: 'look_up',
    schema: z.object({ order: z.string() }),
  }),
  tool(({ order }) => pawl.call('tool.shop.history', { id: order, since: Date.now() - 3_600_000 }), {
    name: 'history',
    schema: z.object({ order: z.string() }),
  }),
  tool((fields) => pawl.call('tool.shop.refund', { ...fields, request_id: randomUUID() }), {
    name: 'refund',
    schema: z.object({ order: z.string(), amount: z.number(), reason: z.string() }),
  }),
];
const model = new ChatOpenAI({ model: pawl.model }).bindTools(tools);

const clerk = new StateGraph(MessagesAnnotation)
  .addNode('think', async ({ messages }) => ({
    messages: [await model.invoke([new SystemMessage(`It is ${new Date().toISOString()}.`), ...messages])],
  }))
  .addNode('tools', new ToolNode(tools))
  .addEdge(START, 'think')
  .addConditionalEdges('think', toolsCondition)
  .addEdge('tools', 'think')
  .compile();

const Desk = Annotation.Root({
  orders: Annotation<string[]>,
  replies: Annotation<Record<string, string>>({ reducer: (all, more) => ({ ...all, ...more }) }),
});

const desk = new StateGraph(Desk)
  .addNode('settle', async ({ order }: { order: string }) => {
    const task = new HumanMessage(`Batch ${batch} began at ${started}. Settle order ${order}.`);
    const { messages } = await clerk.invoke({ messages: [task] });
    return { replies: { [order]: messages.at(-1).text } };
  })
  .addConditionalEdges(START, ({ orders }) => orders.map((order) => new Send('settle', { order })))
  .compile({ checkpointer: new MemorySaver() });

const replies = {};
const events = await desk.stream(
  { orders: pawl.params.orders as string[] },
  { streamMode: ['messages', 'updates'], configurable: { thread_id: batch } },
);
for await (const [mode, chunk] of events)
  if (mode === 'updates') Object.assign(replies, chunk.settle.replies);
await pawl.call('tool.shop.report', { finished: Object.keys(replies), at: Date.now() });
pawl.output({ batch, started, replies });
