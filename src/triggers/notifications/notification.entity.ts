import { Column, Entity, ForeignKey, Index, PrimaryColumn, Unique } from 'typeorm';
import { Notifier, type NotificationEvent } from './notifier.entity.js';

export enum NotificationStatus {
  PENDING = 'PENDING',
  DELIVERED = 'DELIVERED',
  FAILED = 'FAILED',
}

/** One event on its way to one notifier. Its id is the `webhook-id` of every attempt. */
@Entity('notifications')
@Index('notifications_notifier_idx', ['notifierId', 'id'])
@Unique('notifications_subject_key', ['notifierId', 'event', 'subject'])
export class Notification {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'notifications_pkey' }) id!: string;
  @Column('uuid')
  @ForeignKey(() => Notifier, { name: 'notifications_notifier_fkey', onDelete: 'CASCADE' })
  notifierId!: string;

  @Column('text') event!: NotificationEvent;
  /** The id of what it is about, so that a job that runs twice makes one notification. */
  @Column('text') subject!: string;
  @Column('text') body!: string;
  @Column('text', { default: NotificationStatus.PENDING }) status!: NotificationStatus;
  @Column('int', { default: 0 }) attempts!: number;
  @Column('text', { nullable: true }) lastError!: string | null;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}
