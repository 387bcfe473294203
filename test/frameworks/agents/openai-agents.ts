// OpenAI Agents, with several runs at once, of which the first is streamed.
import { Agent, run, setTraceProcessors, tool } from '@openai/agents';
import * as pawl from 'pawl/agent';
import { z } from 'zod';

// Traces are still made, with their ids and times, and are sent nowhere.
setTraceProcessors([]);

const shop = pawl.toolUrl('shop');
const batch = crypto.randomUUID();
const started = new Date().toISOString();

const send = async (path: string, init?: RequestInit) => (await fetch(shop + path, init)).text();

const clerk = new Agent({
  name: 'Clerk',
  model: pawl.model,
  instructions: () => `It is ${new Date().toISOString()}.`,
  tools: [
    tool({
      name: 'look_up',
      description: 'Reads an order.',
      parameters: z.object({ order: z.string() }),
      execute: ({ order }) => send(`/orders/${order}?request_id=${Math.random().toString(36).slice(2)}`),
    }),
    tool({
      name: 'history',
      description: 'Reads what happened to an order in the last hour.',
      parameters: z.object({ order: z.string() }),
      execute: ({ order }) => send(`/history/${order}?since=${Date.now() - 3_600_000}`),
    }),
    tool({
      name: 'refund',
      description: 'Pays an order back.',
      parameters: z.object({ order: z.string(), amount: z.number(), reason: z.string() }),
      execute: (fields) =>
        send('/refunds', {
          method: 'POST',
          headers: { 'content-type': 'application/json' },
          body: JSON.stringify({ ...fields, request_id: crypto.randomUUID() }),
        }),
    }),
  ],
});

async function settle(order: string, index: number) {
  const task = `Batch ${batch} began at ${started}. Settle order ${order}.`;
  if (index > 0) return [order, (await run(clerk, task)).finalOutput];
  let reply = '';
  for await (const piece of (await run(clerk, task, { stream: true })).toTextStream()) reply += piece;
  return [order, reply];
}

const replies = Object.fromEntries(await Promise.all((pawl.params.orders as string[]).map(settle)));
pawl.output({ batch, started, replies });
