import { EntryType, type Happening } from '../journal/entry.js';
import type { RunError } from '../run.entity.js';
import { WaitKind, WaitStatus } from './wait.entity.js';
import type { SettledWait } from './wait.store.js';

/** A settled wait, as its run's journal records it. */
export interface Outcome {
  happening: Happening & { type: EntryType.DECISION | EntryType.RESULT };
  body: Buffer;
}

export function outcomeOf(wait: SettledWait, call: number): Outcome {
  const { id, kind, uses, status, decidedBy, comment, answerJson } = wait;
  if (kind === WaitKind.APPROVAL) {
    const detail = { call, uses, approvalId: id, status, decidedBy, comment };
    const body = Buffer.from(answerJson ?? JSON.stringify(wait.arguments));
    return { happening: { type: EntryType.DECISION, detail }, body };
  }
  const error = errorOf(wait);
  const result = error ? { error } : { status: 200, headers: { 'content-type': 'application/json' } };
  const detail = { call, uses, ...result, ...(decidedBy && { decidedBy }), durationMs: 0 };
  return {
    happening: { type: EntryType.RESULT, detail },
    body: Buffer.from(error ? '' : (answerJson ?? 'null')),
  };
}

function errorOf({ kind, status, subject, decidedBy, comment, error }: SettledWait): RunError | null {
  if (status === WaitStatus.REJECTED) {
    const message = `The question was declined by ${decidedBy}${comment ? `: ${comment}` : '.'}`;
    return { code: 'APPROVAL_REJECTED', message };
  }
  if (status !== WaitStatus.EXPIRED || kind === WaitKind.SLEEP) return error;
  const missing = kind === WaitKind.SIGNAL ? `No signal "${subject}" came` : 'Nobody answered the question';
  return { code: 'WAIT_TIMEOUT', message: `${missing} in time.` };
}
