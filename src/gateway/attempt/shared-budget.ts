import { setTimeout as delay } from 'node:timers/promises';
import { hostedAgentOf, policyOf } from '../../projects/index.js';
import { roundUsd, type RunError, type Spending } from '../../runs/index.js';
import type { AttemptState } from './attempt-state.js';
import { UNKNOWN_SHARE } from './ledger.js';

const RETRY_MS = 100;

/** A limit on what one run and all below it spend. */
interface Budget {
  runId: string;
  /** As a denial's message begins. */
  holder: string;
  policy: string;
  limitUsd: number;
}

export type Reservation = { release: () => Promise<void>; refusal?: undefined } | { refusal: RunError };

/**
 * The budgets that a run shares with relatives that may be at work at the same time. As within one run, a model call
 * waits while those that are out could use a budget up, so together they overshoot it by about one call.
 */
export class SharedBudget {
  private budgets?: Promise<Budget[]>;
  private readonly held = new Set<{ usd: number }>();
  private latest: Promise<unknown> = Promise.resolve();

  constructor(private readonly state: AttemptState) {}

  /** Release it once the call's cost is in the journal. */
  async reserve(forecastUsd: () => number): Promise<Reservation | null> {
    const { lifetime } = this.state;
    const budgets = await (this.budgets ??= this.findBudgets());
    if (budgets.length === 0) return null;
    for (const usd = forecastUsd(); ; await delay(RETRY_MS)) {
      lifetime.stopSignal.throwIfAborted();
      const reservation = await this.inTurn(() => this.tryToReserve(budgets, usd));
      if (reservation) return reservation;
    }
  }

  private async tryToReserve(budgets: Budget[], forecastUsd: number): Promise<Reservation | null> {
    const { run, ledger, services } = this.state;
    const place = { usd: 0 };
    let refusal: RunError | undefined;
    const decide = (spending: Spending[]): number | null => {
      let usd = forecastUsd;
      for (const { runId, holder, policy, limitUsd } of budgets) {
        const { spentUsd = 0, heldUsd = 0, dearestUsd = 0 } = spending.find(({ id }) => id === runId) ?? {};
        const message = `${holder} and its children have spent $${roundUsd(spentUsd)}, and policy "${policy}" has maxTotalCostUsd: ${limitUsd}.`;
        if (roundUsd(spentUsd) >= limitUsd) refusal = { code: 'BUDGET_EXCEEDED', message };
        if (roundUsd(spentUsd + heldUsd) >= limitUsd) return null;
        usd = Math.max(usd, ledger.dearestUsd || Math.min(dearestUsd || Infinity, limitUsd * UNKNOWN_SHARE));
      }
      place.usd = usd;
      return this.heldUsd + usd;
    };
    await services.budgets.reserve(
      run,
      budgets.map(({ runId }) => runId),
      decide,
    );
    if (refusal) return { refusal };
    if (place.usd === 0) return null;
    this.held.add(place);
    const release = (): Promise<void> => {
      this.held.delete(place);
      return services.budgets.lower(run, this.heldUsd);
    };
    return { release: () => this.inTurn(release) };
  }

  private get heldUsd(): number {
    return [...this.held].reduce((sum, { usd }) => sum + usd, 0);
  }

  /** Each write states all that the run holds, so it can be repeated, and they must not pass each other. */
  private inTurn<T>(write: () => Promise<T>): Promise<T> {
    const written = this.latest.then(() => this.state.lifetime.persist(write));
    this.latest = written.catch(() => undefined);
    return written;
  }

  /** A workflow's steps go one at a time, so the ledger alone holds one that starts nothing to its budget. */
  private async findBudgets(): Promise<Budget[]> {
    const { run, snapshot, services } = this.state;
    const graph = snapshot?.graph;
    const name = run.agent?.name;
    if (!graph || !name) return [];
    const wasStarted = run.parentId !== null && run.step === null;
    if (!wasStarted && !hostedAgentOf(graph, name)?.agents) return [];
    const holders = [...(await services.budgets.ancestorsOf(run)), { id: run.id, agent: name }];
    return holders.flatMap(({ id, agent }) => {
      const owner = agent === null ? graph.workflows[run.workflow ?? ''] : graph.agents[agent];
      const limitUsd = owner && policyOf(graph, owner)?.execution.maxTotalCostUsd;
      const holder = agent === null ? 'The workflow' : `Agent "${agent}"`;
      return limitUsd === undefined ? [] : { runId: id, holder, policy: owner?.policy ?? '', limitUsd };
    });
  }
}
