import { Injectable, type OnModuleInit } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { Keyring, recordChange } from '../../access/index.js';
import { batchById, Database, Signals, type Sql } from '../../platform/database/index.js';
import { DomainError, MachineFault, sha256 } from '../../platform/index.js';
import { CHORES, Queue } from '../../platform/queue/index.js';
import { lockRun, park, wake, type LockedRun } from '../attempts/parking.store.js';
import { Journals } from '../journal/journals.js';
import { OvertakenError } from '../journal/journal-writer.js';
import { RunStatus, type RunRow } from '../run.entity.js';
import { ALARM_ROUND_SECONDS, queueNearAlarms, setAlarm } from './alarm.store.js';
import { outcomeOf, type Outcome } from './outcome.js';
import { PUT_BACK, TAKE_OLDEST } from './signal.store.js';
import {
  ApprovalRequested,
  approvalsSignal,
  isForPeople,
  newsSignal,
  Wait,
  WaitDue,
  WaitKind,
  WaitStatus,
  type NewWait,
  type Settlement,
} from './wait.entity.js';
import * as store from './wait.store.js';

type Holder = Pick<RunRow, 'id' | 'attempt'>;

/**
 * The one way in which a run waits. The transaction that settles a wait of a parked run also journals it and queues the
 * run. While an attempt is at work the journal is that attempt's to write, so it is told, and journals the outcome itself.
 */
@Injectable()
export class Waits implements OnModuleInit {
  private readonly loadPending = batchById(async (ids) => {
    const rows = await this.database.rows(store.READ_PENDING, { ids });
    return ids.map((id) => ({ id, pending: rows.filter(({ runId }) => runId === id) }));
  });

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly journals: Journals,
    private readonly keyring: Keyring,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(WaitDue, {
      task: 'wake-run',
      lane: CHORES,
      handle: ({ runId }) => this.expire(runId),
    });
    this.queue.every(ALARM_ROUND_SECONDS, 'queue-alarms', (signal) =>
      queueNearAlarms(this.database, this.queue, signal),
    );
  }

  /** For a run that the caller has already been allowed to see. */
  async pendingOf({ id }: Pick<RunRow, 'id'>): Promise<store.WaitBrief[]> {
    return (await this.loadPending(id))?.pending ?? [];
  }

  /**
   * Safe to repeat. Says how long the wait can last: 0 when it is settled already, and null for no limit.
   * `unheard` are the calls whose callers hung up first. A signal that one of them took is there to be taken again.
   */
  open(holder: Holder, wait: NewWait & { call: number }, unheard: number[]): Promise<number | null> {
    return this.database.transaction(async (tx) => {
      const run = await lockRun(tx, holder.id);
      if (!isHeldBy(run, holder))
        throw new OvertakenError(`Attempt ${holder.attempt} no longer holds run ${holder.id}.`);
      await this.openIn(tx, run, wait);
      if (wait.kind === WaitKind.SIGNAL && wait.subject) {
        if (unheard.length > 0)
          await tx.execute(PUT_BACK, { runId: run.id, name: wait.subject, calls: unheard });
        await this.handOverSignals(tx, run, wait.subject);
      }
      const { status, dueInMs } = await tx.one(store.READ_OPENED, { runId: run.id, call: wait.call });
      return status === WaitStatus.PENDING ? dueInMs : 0;
    });
  }

  /** A wait for a child that has ended is settled at once. */
  async openIn(tx: Sql, run: LockedRun, wait: NewWait): Promise<void> {
    const { id = uuid(), subject, description = '', allowedDecisions = [], timeoutSeconds, until } = wait;
    const values = { ...wait, id, run, subject, description, allowedDecisions, timeoutSeconds, until };
    const opened = await tx.row(store.OPEN, { ...values, arguments: JSON.stringify(wait.arguments ?? {}) });
    if (!opened) return;
    if (wait.kind === WaitKind.CHILD && subject) await this.reportChild(tx, run, subject);
    if (!isForPeople(wait)) return;
    await this.queue.publish(tx, ApprovalRequested, { approvalId: opened.id, runId: run.id });
    await this.signals.send(tx, approvalsSignal(run.environment));
  }

  /** False unless it was still pending. */
  settle({ id, runId }: Pick<Wait, 'id' | 'runId'>, settlement: Settlement): Promise<boolean> {
    return this.database.transaction(async (tx) => {
      const run = await lockRun(tx, runId);
      return run !== null && this.settleIn(tx, run, [id], settlement);
    });
  }

  /** Make it the last thing in its transaction, since queueing the run takes a lock. */
  async settleIn(tx: Sql, run: LockedRun, ids: string[], settlement: Settlement): Promise<boolean> {
    const { status, decidedBy, comment, answerJson, error } = settlement;
    const values = { status, decidedBy, comment, answerJson, error: error && JSON.stringify(error) };
    let settled = false;
    for (const id of ids) {
      const wait = await tx.row(store.SETTLE, { ...values, id });
      if (!wait) continue;
      settled = true;
      if (wait.call !== null) await this.keep(tx, run, wait, outcomeOf(wait, wait.call));
      if (isForPeople(wait)) await this.announce(tx, wait);
    }
    if (settled) await (run.parkedAt ? wake(tx, this.queue, run) : this.signals.send(tx, newsSignal(run.id)));
    return settled;
  }

  /** Settles the waits for a child, if that has ended. False if none was settled. */
  async reportChild(tx: Sql, parent: LockedRun, id: string): Promise<boolean> {
    const waits = await tx.rows(store.READ_WAITING_FOR, {
      runId: parent.id,
      kind: WaitKind.CHILD,
      subject: id,
    });
    const child = waits.length > 0 && (await tx.row(store.READ_CHILD, { id, parentId: parent.id }));
    if (!child) return false;
    const cancelled = { code: 'CHILD_CANCELLED', message: `Its child, run ${id}, was cancelled.` };
    const error = child.status === RunStatus.CANCELLED ? cancelled : child.error;
    const ids = waits.map((wait) => wait.id);
    return this.settleIn(tx, parent, ids, {
      status: WaitStatus.ANSWERED,
      answerJson: child.answerJson,
      error,
    });
  }

  async awaitsSignal(tx: Sql, { id: runId }: LockedRun, subject: string): Promise<boolean> {
    return (await tx.row(store.READ_WAITING_FOR, { runId, kind: WaitKind.SIGNAL, subject })) !== null;
  }

  /** Gives the oldest signals of a name to the oldest waits for it. */
  async handOverSignals(tx: Sql, run: LockedRun, name: string): Promise<void> {
    const runId = run.id;
    for (const { id, call } of await tx.rows(store.READ_WAITING_FOR, {
      runId,
      kind: WaitKind.SIGNAL,
      subject: name,
    })) {
      const signal = await tx.row(TAKE_OLDEST, { runId, name, call });
      if (!signal) return;
      await this.settleIn(tx, run, [id], {
        status: WaitStatus.ANSWERED,
        answerJson: signal.payloadJson,
        decidedBy: signal.createdBy,
      });
    }
  }

  /** Settles those of a run's waits whose time has come. */
  async expire(runId: string): Promise<void> {
    await this.database.transaction(async (tx) => {
      const run = await lockRun(tx, runId);
      const due = (await tx.rows(store.READ_DUE, { runId })).map(({ id }) => id);
      if (run) await this.settleIn(tx, run, due, { status: WaitStatus.EXPIRED });
    });
  }

  /** For an attempt: what has come of these calls' waits, in the order that it happened. */
  async outcomesOf(runId: string, calls: number[]): Promise<Outcome[]> {
    const waits = await this.database.rows(store.READ_SETTLED, { runId, calls });
    return waits.flatMap((wait) => {
      if (wait.call === null || wait.status === WaitStatus.WITHDRAWN) return [];
      const outcome = outcomeOf(wait, wait.call);
      if (isByPerson(wait) && (!wait.seal || this.keyring.open(wait.id, wait.seal) !== digestOf(outcome)))
        throw new DomainError(
          'JOURNAL_BROKEN',
          `The decision on call ${wait.call} was changed after it was made.`,
        );
      return outcome;
    });
  }

  /** For a call whose caller has stopped waiting. */
  async giveUp(holder: Holder, call: number): Promise<void> {
    await this.database.transaction(async (tx) => {
      if (isHeldBy(await lockRun(tx, holder.id), holder)) await this.withdraw(tx, holder.id, call);
    });
  }

  /** The wait of one call, or all of a run's. */
  async withdraw(tx: Sql, runId: string, call?: number): Promise<void> {
    const listed = (await tx.rows(store.WITHDRAW, { runId, call })).find(isForPeople);
    if (listed) await this.signals.send(tx, approvalsSignal(listed.environment));
  }

  /** Puts a run to rest. If one of the calls that it stopped at has been settled since, it is queued again at once. */
  async parkIn(tx: Sql, run: LockedRun, calls: readonly number[]): Promise<void> {
    const { pending, dueAt, hasNews } = await tx.one(store.READ_PROSPECTS, { runId: run.id, calls });
    if (hasNews || pending === 0) return wake(tx, this.queue, run);
    await park(tx, run);
    // A `Date` has lost the microseconds.
    if (dueAt) await setAlarm(tx, this.queue, { runId: run.id, dueAt: new Date(dueAt.getTime() + 1) });
  }

  /** Into the journal if nobody else is writing it, and otherwise under a seal until the attempt has taken it. */
  private async keep(tx: Sql, run: LockedRun, wait: store.SettledWait, outcome: Outcome): Promise<void> {
    if (!run.parkedAt) {
      if (isByPerson(wait))
        await tx.repository(Wait).update(wait.id, { seal: this.keyring.seal(wait.id, digestOf(outcome)) });
      return;
    }
    try {
      await (await this.journals.writerIn(tx, run)).append(outcome);
    } catch (error) {
      // A broken journal or a missing key must not hold up a child's end. The run's next attempt meets it.
      if (isByPerson(wait) || !(error instanceof DomainError || error instanceof MachineFault)) throw error;
    }
  }

  private async announce(tx: Sql, wait: store.SettledWait): Promise<void> {
    const { id: approvalId, runId, environment, uses, status, decidedBy } = wait;
    const change = { environment, action: `approval.${status.toLowerCase()}`, subject: `run:${runId}` };
    await recordChange(tx, { actor: decidedBy ?? 'pawl' }, { ...change, detail: { approvalId, uses } });
    await this.signals.send(tx, approvalsSignal(environment));
  }
}

export const isHeldBy = (run: LockedRun | null, { attempt }: Holder): run is LockedRun =>
  run?.attempt === attempt && run.status === RunStatus.RUNNING && !run.parkedAt;

const isByPerson = (wait: store.SettledWait): boolean =>
  isForPeople(wait) && wait.status !== WaitStatus.EXPIRED;

const digestOf = ({ happening, body }: Outcome): string => sha256(JSON.stringify([happening, sha256(body)]));
