import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import type { Json, JsonObject } from '../../platform/index.js';
import { Topic } from '../../platform/queue/index.js';
import { RunRow, type RunError } from '../run.entity.js';

export enum WaitKind {
  APPROVAL = 'APPROVAL',
  QUESTION = 'QUESTION',
  SLEEP = 'SLEEP',
  SIGNAL = 'SIGNAL',
  CHILD = 'CHILD',
  /** The run's own work is over. Its `arguments` are how it ends, once its children have. */
  CHILDREN = 'CHILDREN',
}

export enum WaitStatus {
  PENDING = 'PENDING',
  APPROVED = 'APPROVED',
  EDITED = 'EDITED',
  REJECTED = 'REJECTED',
  ANSWERED = 'ANSWERED',
  EXPIRED = 'EXPIRED',
  WITHDRAWN = 'WITHDRAWN',
}

export enum Decision {
  APPROVE = 'APPROVE',
  REJECT = 'REJECT',
  EDIT = 'EDIT',
}

/** An SQL condition for the waits that are listed as approvals. */
export const FOR_PEOPLE = `kind in ('APPROVAL', 'QUESTION')`;

export const isForPeople = ({ kind }: Pick<Wait, 'kind'>): boolean =>
  kind === WaitKind.APPROVAL || kind === WaitKind.QUESTION;

/** One thing that a run waits for. The run obeys only the copy of the outcome that is in its journal. */
@Entity('waits')
@Unique('waits_call_key', ['runId', 'call'])
@Index('waits_pending_idx', ['runId', 'kind', 'subject'], { where: `status = 'PENDING'` })
@Index('waits_environment_idx', ['environment', 'id'], { where: FOR_PEOPLE })
@Index('waits_status_idx', ['environment', 'status', 'id'], { where: FOR_PEOPLE })
export class Wait {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'waits_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey(() => RunRow, { name: 'waits_run_fkey', onDelete: 'CASCADE' })
  runId!: string;
  @Column('text') environment!: string;
  @Column('text') kind!: WaitKind;
  /** The call's number in the journal. Null when no call waits, as at a workflow's step. */
  @Column('int', { nullable: true }) call!: number | null;
  @Column('text') uses!: string;
  /** The name of the signal, or the id of the child. */
  @Column('text', { nullable: true }) subject!: string | null;
  /** Those of the call that needs approval, or a question's fields. */
  @Column('json') arguments!: JsonObject;
  /** What a person is told or asked. */
  @Column('text') description!: string;
  @Column('text', { array: true }) allowedDecisions!: Decision[];
  @Column('text', { default: WaitStatus.PENDING }) status!: WaitStatus;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
  @Column('timestamptz', { nullable: true }) expiresAt!: Date | null;
  @Column('text', { nullable: true }) decidedBy!: string | null;
  @Column('timestamptz', { nullable: true }) decidedAt!: Date | null;
  @Column('text', { nullable: true }) comment!: string | null;
  /** The edited arguments, a person's answer, the signal's payload or the child's output. */
  @Column('json', { nullable: true }) answer!: Json;
  @Column('json', { nullable: true }) error!: RunError | null;
  /** Signs a person's decision until it is in the journal. */
  @Column('text', { nullable: true }) seal!: string | null;
}

export interface NewWait
  extends
    Pick<Wait, 'kind' | 'call' | 'uses'>,
    Partial<Pick<Wait, 'id' | 'subject' | 'description' | 'allowedDecisions'>> {
  arguments?: object;
  timeoutSeconds?: number | null;
  /** In place of a timeout. */
  until?: Date;
}

export interface Settlement
  extends Pick<Wait, 'status'>, Partial<Pick<Wait, 'decidedBy' | 'comment' | 'error'>> {
  /** As JSON text, so that no number of it is rounded on the way. */
  answerJson?: string | null;
}

/** Published for an approval and for a question. */
export const ApprovalRequested = new Topic<{ approvalId: string; runId: string }>('approval.requested');
export const WaitDue = new Topic<{ runId: string }>('wait.due');

/** Sent when an environment's pending approvals change. */
export const approvalsSignal = (environment: string): string => `approvals:${environment}`;
/** Sent when a wait is settled while its run is at work. */
export const newsSignal = (runId: string): string => `run-news:${runId}`;
