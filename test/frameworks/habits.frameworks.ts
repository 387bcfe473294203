import { randomInt, randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { GATED_RUN, grant, resume, sendJson } from '../support/gateway.js';
import { agentFile, useFrameworks } from './support/frameworks.js';
import { say, useRefundDesk } from './support/refund-desk.js';

const { pawl, deployed, onWorker } = useFrameworks({ PAWL_RUN_SLOTS: '3' });
const desk = useRefundDesk();

const HABITS = {
  'habits.py': `coroutines_as_completed wait_for_all first_answer_wins equal_prompts queue_of_work own_timeout
    merged_streams jittered_calls langchain_abatch futures_as_completed equal_prompts_in_threads client_timeout
    client_retry abandoned_stream deadline_loop langchain_parallel langgraph_tasks langchain_ids drawn_values
    rate_limited_branch`,
  'habits.ts': `firstAnswerWins equalPrompts queueOfWork ownTimeout raceWithTimer clientRetry jitteredCalls
    mergedStreams abandonedStream deadlineLoop langchainBatch langgraphTasks agentsInParallel drawnValues
    sdkTimeout rateLimitedBranch filesThenQuestions`,
};

// The model never says the same thing twice. It is late to a "slow" prompt, and refuses a "busy" or "throttled" one at first.
beforeEach(() => {
  desk.model.handle = async (request, response) => {
    const isFirst = desk.model.seen.filter(({ body }) => body === request.body).length === 1;
    const waitMs = request.body.includes('"throttled') ? 6500 : request.body.includes('"busy') && 100;
    if (waitMs && isFirst)
      return sendJson(response, { error: { message: 'Busy' } }, 429, { 'retry-after-ms': `${waitMs}` });
    await delay(request.body.includes('"slow') ? 2000 : randomInt(150));
    await say(randomUUID().repeat(request.body.includes('"long') ? 40 : 1), request, response);
  };
});

describe.each(Object.entries(HABITS))('%s', (file, names) => {
  const habits = names.split(/\s+/);

  it('gets the same results on another worker, and asks nothing again', async () => {
    const agent = await deployed(agentFile(file));
    await grant(pawl, agent.name, desk.granting());
    const suspended = await onWorker('warm', () =>
      Promise.all(habits.map((habit) => agent.run({ habit }, GATED_RUN))),
    );
    const asked = desk.model.seen.length;
    const resumed = await onWorker('cold', () =>
      Promise.all(suspended.map((run) => (run.status === 'SUSPENDED' ? resume(pawl, run) : run))),
    );

    const byHabit = (values: unknown[]) => Object.fromEntries(habits.map((name, at) => [name, values[at]]));
    const approved = suspended.map((run) => run.pendingApprovals[0]?.arguments.result);
    expect(byHabit(resumed.map((run) => run.error ?? run.output))).toEqual(byHabit(approved));
    expect(desk.model.seen.slice(asked).map(({ body }) => body)).toEqual([]);
    const ids = [...new Set(desk.model.seen.map(({ body }) => body))].join().match(/request [\w-]{36}/g)!;
    expect(new Set(ids).size).toBe(ids.length);
    expect(desk.shop.seen).toHaveLength(habits.length);
  });
});
