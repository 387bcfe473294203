import { MIB } from '../../platform/index.js';
import { EntryType, type CallPlace, type ResultFacts } from '../../runs/index.js';
import { MEMBER_PREFIX } from '../call.js';
import type { Bill } from '../exchange.js';
import type { GatewaySettings } from '../gateway.settings.js';
import type { Authority } from '../policy/authority.js';
import type { Spent } from '../policy/evaluate.js';
import type { Recording } from '../replay/recording.js';

/** Until one model call has shown what they cost, each is taken to cost this share of the budget. */
export const UNKNOWN_SHARE = 1 / 4;

export interface Use {
  usd: number;
  ms: number;
}

/** Who makes a call: an agent's code, which has the whole run to itself, or one step of a workflow. */
export interface Principal {
  authority: Authority;
  step?: string;
}

/** What a run has used, over all of its attempts, and what its calls that are out may still cost. */
export class Ledger {
  /** The most that one call has cost. */
  dearestUsd = 0;
  private readonly byStep = new Map<string | undefined, Use>();
  private readonly reserved = new Set<{ usd: number }>();
  /** By call: how often it was sent by a worker that stopped before it could record anything. */
  private readonly lost = new Map<number, number>();
  private totalUsd = 0;
  private lastCall = 0;
  private readonly counts: Record<'calls' | 'members', number>;
  private journalBytes = 0;

  constructor(
    { entries, calls, steps }: Recording,
    /** What the other runs of its workflow had used when this attempt began. */
    readonly relatives: Use,
    private readonly settings: GatewaySettings,
  ) {
    const members = [...calls.values()].filter(({ facts }) => facts.uses.startsWith(MEMBER_PREFIX)).length;
    this.counts = { members, calls: calls.size - members + steps.size };
    for (const number of calls.keys()) this.lastCall = Math.max(this.lastCall, number);
    for (const entry of entries) {
      this.journalBytes += entry.bodyBytes + JSON.stringify(entry.detail).length;
      if ('blob' in entry.detail) this.journalBytes += entry.detail.blob?.bytes ?? 0;
      if (entry.type === EntryType.CALL) this.countLost(entry.detail.call, 1);
      if (entry.type !== EntryType.RESULT) continue;
      this.charge(calls.get(entry.detail.call)?.facts ?? {}, entry.detail);
      this.countLost(entry.detail.call, -1 - (entry.detail.lostTries ?? 0));
    }
  }

  /** With its steps. */
  get calls(): number {
    return this.counts.calls + this.counts.members;
  }

  spentBy({ step }: Principal): Spent {
    const agent = step === undefined ? this.totalUsd : this.useOf(step).usd;
    return { agent, workflow: this.totalUsd + this.relatives.usd };
  }

  useOf(step: string | undefined): Use {
    return this.byStep.get(step) ?? { usd: 0, ms: 0 };
  }

  /** The vendor has billed the tries that were lost too. They were the same request, so each counts as this one does. */
  withLostTries(call: number, bill: Bill): Bill {
    const lostTries = this.lost.get(call) ?? 0;
    if (lostTries <= 0 || !bill.costUsd) return bill;
    return { ...bill, costUsd: bill.costUsd * (1 + lostTries), lostTries };
  }

  charge({ step }: CallPlace, { costUsd = 0, durationMs }: ResultFacts): void {
    const { usd, ms } = this.useOf(step);
    this.byStep.set(step, { usd: usd + costUsd, ms: ms + durationMs });
    this.totalUsd += costUsd;
    this.dearestUsd = Math.max(this.dearestUsd, costUsd);
  }

  nextCallNumber(): number {
    return ++this.lastCall;
  }

  countBytes(bytes: number): void {
    this.journalBytes += bytes;
  }

  /** Counts a new call or step, and names the server's limit that it is past, if any. */
  countCall(kind: 'calls' | 'members' = 'calls'): string | null {
    const { maxCalls, maxSdkCalls, maxJournalMib } = this.settings;
    const count = ++this.counts[kind];
    if (kind === 'members' && count > maxSdkCalls)
      return `It is past the limit of ${maxSdkCalls} calls to the SDK's own members (PAWL_MAX_SDK_CALLS).`;
    if (kind === 'calls' && count > maxCalls)
      return `It is past the limit of ${maxCalls} calls and steps (PAWL_MAX_CALLS).`;
    return this.journalBytes > maxJournalMib * MIB
      ? `Its journal is past the limit of ${maxJournalMib} MiB (PAWL_MAX_JOURNAL_MIB).`
      : null;
  }

  /**
   * Takes a place among the calls that are out, and returns the function that gives it back. Null when the call
   * has to wait: too many are out, or they may use up a budget. So calls in parallel overshoot by about one.
   */
  reserve(principal: Principal, forecastUsd: (() => number) | null): (() => void) | null {
    if (this.reserved.size >= this.settings.parallelCalls) return null;
    const spent = this.spentBy(principal);
    const place = { usd: 0 };
    const heldUsd = [...this.reserved].reduce((sum, { usd }) => sum + usd, 0);
    for (const { policy, over } of principal.authority.rulebooks) {
      const limit = policy.execution.maxTotalCostUsd;
      if (limit === undefined || !forecastUsd) continue;
      if (heldUsd > 0 && spent[over] + heldUsd >= limit) return null;
      place.usd = Math.max(place.usd, forecastUsd(), this.dearestUsd || limit * UNKNOWN_SHARE);
    }
    this.reserved.add(place);
    return () => void this.reserved.delete(place);
  }

  private countLost(call: number, change: number): void {
    this.lost.set(call, (this.lost.get(call) ?? 0) + change);
  }
}
