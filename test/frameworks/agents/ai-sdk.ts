// The AI SDK's tool loop, on both vendors at once, streamed and whole.
import { randomUUID } from 'node:crypto';
import { createAnthropic } from '@ai-sdk/anthropic';
import { openai } from '@ai-sdk/openai';
import { generateId, generateText, stepCountIs, streamText, tool } from 'ai';
import * as pawl from 'pawl/agent';
import { z } from 'zod';

const anthropic = createAnthropic({ baseURL: `${process.env.ANTHROPIC_BASE_URL}/v1` });
const batch = randomUUID();
const started = new Date().toISOString();

const tools = {
  look_up: tool({
    inputSchema: z.object({ order: z.string() }),
    execute: ({ order }) => pawl.call('tool.shop.order', { id: order, request_id: generateId() }),
  }),
  history: tool({
    inputSchema: z.object({ order: z.string() }),
    execute: ({ order }) => pawl.call('tool.shop.history', { id: order, since: Date.now() - 3_600_000 }),
  }),
  refund: tool({
    inputSchema: z.object({ order: z.string(), amount: z.number(), reason: z.string() }),
    execute: (fields) => pawl.call('tool.shop.refund', { ...fields, request_id: randomUUID() }),
  }),
};

const task = (order: string) => ({
  system: `It is ${new Date().toISOString()}.`,
  prompt: `Batch ${batch} began at ${started}. Settle order ${order}.`,
  tools,
  stopWhen: stepCountIs(5),
});

const clerks = [
  (order: string) => streamText({ model: openai('gpt'), ...task(order) }),
  (order: string) => streamText({ model: anthropic('claude'), ...task(order) }),
  (order: string) => generateText({ model: openai.chat('gpt'), ...task(order) }),
];

const replies: Record<string, string> = {};
await Promise.all(
  (pawl.params.orders as string[]).map(async (order, index) => {
    const result = await clerks[index % clerks.length](order);
    replies[order] = await result.text;
  }),
);
await pawl.call('tool.shop.report', { finished: Object.keys(replies), at: Date.now() });
pawl.output({ batch, started, replies });
