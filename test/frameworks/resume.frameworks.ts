import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import type { AgentClient } from '../support/client.js';
import { GATED_RUN, grant, journalOf, resume } from '../support/gateway.js';
import { until } from '../support/until.js';
import { agentFile, useFrameworks, type Start } from './support/frameworks.js';
import { useRefundDesk } from './support/refund-desk.js';
import { CLERKS, expectSettled, ORDERS } from './support/settled.js';

const { pawl, deployed, onWorker, onDoomedWorker } = useFrameworks({ PAWL_WORKER_TIMEOUT_SECONDS: '5' });
const desk = useRefundDesk();

const STARTS: [Start, Start][] = [
  ['warm', 'cold'],
  ['cold', 'warm'],
];

function useAgent(file: string) {
  const handle = {} as { agent: AgentClient };
  beforeAll(async () => {
    handle.agent = await deployed(agentFile(file));
    await grant(pawl, handle.agent.name, desk.granting());
  });
  return handle;
}

const firstAttempt = (agent: AgentClient, start: Start) =>
  onWorker(start, async (worker) => {
    const run = await agent.run({ orders: ORDERS }, GATED_RUN);
    expect(worker.get(WarmPools).usage.bytes > 0 ? 'warm' : 'cold').toBe(start);
    return run;
  });

/** Approves all that the run asks for. Each attempt has a new worker. */
async function approveToTheEnd(run: any, start: Start) {
  const approved: any[] = [];
  while (run.status === 'SUSPENDED') {
    approved.push(...run.pendingApprovals.map((approval: any) => approval.arguments));
    run = await onWorker(start, () => resume(pawl, run));
  }
  return { run, approved };
}

describe.each(CLERKS)('$file', ({ file, reports }) => {
  const clerk = useAgent(file);

  function expectExact({ run, approved }: { run: any; approved: any[] }) {
    expectSettled(desk, run, reports);
    const sent = desk.exchanges.filter(({ subject }) => /^(refunds|reports)/.test(subject));
    expect(approved).toHaveLength(sent.length);
    expect(sent.map(({ request }) => request.json)).toEqual(expect.arrayContaining(approved));
  }

  it.each(STARTS)('goes from a %s worker to a %s one, exactly', async (first, later) => {
    expectExact(await approveToTheEnd(await firstAttempt(clerk.agent, first), later));
  });

  it('goes from bubblewrap to gVisor, exactly', async () => {
    expectExact(await approveToTheEnd(await firstAttempt(clerk.agent, 'cold'), 'gvisor'));
  });

  it('loses an answer with its worker, and asks for that one alone again', async () => {
    desk.toLose.add('triage A-1');
    const { id } = await onDoomedWorker(async () => {
      const { run } = await clerk.agent.dispatch({ params: { orders: ORDERS } });
      // The other orders go on until they need an approval, which then waits for the answer that is out.
      await until(async () => {
        const journal = await journalOf(pawl, run.id);
        const count = (type: string) => journal.filter((entry) => entry.type === type).length;
        return count('APPROVAL') > 0 && count('CALL') === count('RESULT') + 1;
      });
      return run;
    });
    const suspended = await onWorker('cold', () => pawl.waitForRun(id, GATED_RUN));
    expectExact(await approveToTheEnd(suspended, 'cold'));
    expect(desk.model.seen).toHaveLength(3 * ORDERS.length + 1);
  });
});

describe.each(['upload.py', 'upload.ts'])('%s', (file) => {
  const uploader = useAgent(file);

  it.each(STARTS)(
    'goes from a %s worker to a %s one, and its form arrives once and whole',
    async (first, later) => {
      const { run, approved } = await approveToTheEnd(await firstAttempt(uploader.agent, first), later);
      expect(run).toMatchObject({ status: 'SUCCEEDED', error: null });
      expect(desk.exchanges).toHaveLength(1);
      const { request, answer } = desk.about('uploads');
      expect(run.output.receipt).toBe(answer.receipt);
      expect(approved).toEqual([{ body: expect.stringContaining(run.output.table) }]);

      const headers = { 'content-type': request.headers['content-type']! };
      const form = await new Response(request.body, { headers }).formData();
      const file = form.get('file') as File;
      expect([form.get('title'), file.name, await file.text()]).toEqual([
        'Refunds',
        'refunds.csv',
        run.output.table,
      ]);
    },
  );
});
