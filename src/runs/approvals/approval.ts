import { DomainError, type Json, type JsonObject } from '../../platform/index.js';
import { WaitKind, WaitStatus, type Wait } from '../waits/wait.entity.js';

export { WaitStatus as ApprovalStatus };

/** An approval without its arguments, which can be as large as a call. */
export const SUMMARY_KEYS = [
  ...(['id', 'runId', 'environment', 'kind', 'call', 'uses', 'description', 'allowedDecisions'] as const),
  ...(['status', 'createdAt', 'expiresAt', 'decidedBy', 'decidedAt', 'comment'] as const),
];
export type ApprovalSummary = Pick<Wait, (typeof SUMMARY_KEYS)[number]>;

/** A wait as people see and settle it: a call that needs approval, or a question. */
export interface Approval extends ApprovalSummary, Pick<Wait, 'arguments'> {
  editedArguments: JsonObject | null;
  answer: Json;
}

export function closed({ kind, status, decidedBy }: ApprovalSummary): DomainError {
  const what =
    kind === WaitKind.QUESTION ? 'question can no longer be answered' : 'approval can no longer be decided';
  const why = decidedBy
    ? `It was ${status.toLowerCase()} by ${decidedBy}.`
    : status === WaitStatus.WITHDRAWN
      ? 'Its run has ended, or has stopped waiting for it.'
      : 'Its time has run out.';
  return new DomainError('APPROVAL_CLOSED', `This ${what}. ${why}`, { field: 'id' });
}

/** What a policy asks of an approval. */
export interface Gate extends Pick<Wait, 'description' | 'allowedDecisions'> {
  timeoutSeconds?: number;
}
