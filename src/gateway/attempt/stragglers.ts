import { setTimeout as delay } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { Database, Signals } from '../../platform/database/index.js';
import { PlatformSettings } from '../../platform/index.js';
import { HandBack, Queue } from '../../platform/queue/index.js';
import { AttemptsService, EntryType, Journals, type CallFacts, type ChainedEntry } from '../../runs/index.js';
import type { Lifetime } from './lifetime.js';

const POLL_MS = 200;
/** In worker timeouts. Giving up on a side effect fails the run, and giving up on a model only pays it again. */
const PATIENCE = { sideEffect: 2, model: 1 / 5 };
const SIGNS_PER_TIMEOUT = 15;

const signOfLife = (runId: string): string => `straggler:${runId}`;

/** While the server has no connection to give, a worker that is silent may well be alive. */
const IS_CROWDED = `select from pg_stat_database
  having sum(numbackends) >= current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int`;

/**
 * Calls that are still out when their attempt has lost the run. The worker that sent them shows life until it has
 * journaled their answers, and the attempt that took over waits for as long as it does.
 */
@Injectable()
export class Stragglers {
  private readonly timeoutMs: number;

  constructor(
    private readonly database: Database,
    private readonly signals: Signals,
    private readonly queue: Queue,
    private readonly attempts: AttemptsService,
    private readonly journals: Journals,
    settings: PlatformSettings,
  ) {
    this.timeoutMs = settings.workerTimeoutSeconds * 1000;
  }

  /** Shows life from when the attempt leaves its run until `work` ends. A cancelled run's calls are cut instead. */
  async vouchDuring<T>(runId: string, lifetime: Lifetime, work: Promise<T>): Promise<T> {
    let timer: NodeJS.Timeout | undefined;
    const show = (): void => {
      timer = setTimeout(show, this.timeoutMs / SIGNS_PER_TIMEOUT);
      if (lifetime.isBusy) this.showLife(runId, lifetime).catch(() => undefined);
    };
    lifetime.leaveSignal.addEventListener('abort', show);
    try {
      return await work;
    } finally {
      lifetime.leaveSignal.removeEventListener('abort', show);
      clearTimeout(timer);
    }
  }

  /** The run's journal, once no earlier attempt can be expected to add to it. */
  async settledJournal(runId: string, signal: AbortSignal): Promise<ChainedEntry[]> {
    let silentMs = 0;
    const unwatch = this.signals.watch(signOfLife(runId), () => (silentMs = 0));
    try {
      let entries = await this.journals.read(runId);
      while (silentMs < patienceFor(entries) * this.timeoutMs) {
        await delay(POLL_MS);
        signal.throwIfAborted();
        if (this.queue.draining) throw new HandBack('The worker is draining.');
        const crowded = await this.database.execute(IS_CROWDED);
        if ((await this.journals.lengthOf(runId)) !== entries.length)
          entries = await this.journals.read(runId);
        if (this.signals.isListening && !crowded) silentMs += POLL_MS;
      }
      return entries;
    } finally {
      unwatch();
    }
  }

  private async showLife(runId: string, lifetime: Lifetime): Promise<void> {
    if (await this.attempts.isWanted(runId)) await this.signals.send(this.database, signOfLife(runId));
    else lifetime.cut();
  }
}

/** Only the attempt that wrote last can still add to a journal. */
function patienceFor(entries: readonly ChainedEntry[]): number {
  const out = new Map<number, CallFacts>();
  for (const entry of entries.filter(({ attempt }) => attempt === entries.at(-1)?.attempt)) {
    if (entry.type === EntryType.CALL) out.set(entry.detail.call, entry.detail);
    if (entry.type === EntryType.RESULT || entry.type === EntryType.DENIAL) out.delete(entry.detail.call);
  }
  const calls = [...out.values()];
  if (calls.some(({ idempotent }) => !idempotent)) return PATIENCE.sideEffect;
  return calls.some(({ uses }) => uses.startsWith('model.')) ? PATIENCE.model : 0;
}
