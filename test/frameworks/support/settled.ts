import type { useRefundDesk } from './refund-desk.js';

export const ORDERS = ['A-1', 'B-2', 'C-3'];

/** Each settles the orders in its params, in parallel. Some then send a report, in the order in which they finished. */
export const CLERKS = [
  { file: 'openai_asyncio.py', reports: true },
  { file: 'anthropic_threads.py', reports: false },
  { file: 'langgraph_sync.py', reports: true },
  { file: 'langgraph_async.py', reports: true },
  { file: 'ai-sdk.ts', reports: true },
  { file: 'openai-agents.ts', reports: false },
  { file: 'langgraph.ts', reports: true },
];

const STAGES = ['triage', 'orders', 'history', 'decide', 'refunds', 'reply'];

/** The run asked everything once, and each thing that it did follows from the answers that it was given. */
export function expectSettled(
  { exchanges, about }: ReturnType<typeof useRefundDesk>,
  run: any,
  reports: boolean,
) {
  if (run.status !== 'SUCCEEDED')
    throw new Error(`${run.status} ${JSON.stringify(run.error)}\n${run.logText}`);
  const subjects = ORDERS.flatMap((order) => STAGES.map((stage) => `${stage} ${order}`));
  if (reports) subjects.push('reports');
  expect(exchanges.map(({ subject }) => subject).sort()).toEqual(subjects.sort());

  const { batch, started, replies } = run.output;
  for (const order of ORDERS) {
    expect(about(`triage ${order}`).request.body).toContain(`Batch ${batch} began at ${started}.`);
    expect(about(`decide ${order}`).request.body).toContain(about(`history ${order}`).answer.note);
    expect(about(`refunds ${order}`).request.json).toEqual({
      order,
      amount: about(`orders ${order}`).answer.paid,
      reason: about(`decide ${order}`).answer,
      request_id: expect.stringMatching(/^[0-9a-f-]{36}$/),
    });
    expect(replies[order]).toBe(about(`reply ${order}`).answer);
    expect(replies[order]).toContain(about(`refunds ${order}`).answer.receipt);
  }
  const ids = ORDERS.map((order) => about(`refunds ${order}`).request.json.request_id);
  expect(new Set([batch, ...ids]).size).toBe(ORDERS.length + 1);
}
