import { Column, Entity, ForeignKey, PrimaryColumn, Unique } from 'typeorm';
import { Environment } from '../../access/index.js';

export enum NotificationEvent {
  APPROVAL_NEEDED = 'APPROVAL_NEEDED',
  QUESTION_ASKED = 'QUESTION_ASKED',
  RUN_SUCCEEDED = 'RUN_SUCCEEDED',
  RUN_FAILED = 'RUN_FAILED',
  DEPLOY_FAILED = 'DEPLOY_FAILED',
  DEPLOY_WITHDRAWN = 'DEPLOY_WITHDRAWN',
  SCHEDULE_FAILED = 'SCHEDULE_FAILED',
  NOTIFIER_TEST = 'NOTIFIER_TEST',
}

/** Those that a notifier chooses among. */
export const EVENTS = Object.values(NotificationEvent).filter(
  (event) => event !== NotificationEvent.NOTIFIER_TEST,
);

export enum NotifierFormat {
  STANDARD = 'STANDARD',
  SLACK = 'SLACK',
  DISCORD = 'DISCORD',
  TEAMS = 'TEAMS',
}

/** Signalled when a notifier is set or deleted. */
export const NOTIFIERS_CHANGED = 'notifiers-changed';

/** A URL that is told of an environment's events. */
@Entity('notifiers')
@Unique('notifiers_name_key', ['environment', 'name'])
export class Notifier {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'notifiers_pkey' }) id!: string;
  @Column('text') @ForeignKey(() => Environment, { name: 'notifiers_environment_fkey' }) environment!: string;
  @Column('text') name!: string;
  /** The rest of such a URL is often a credential, so the whole of it is kept as a secret. */
  @Column('text') origin!: string;
  /** What an edit of the hidden URL can expect to find. */
  @Column('timestamptz', { default: () => 'now()' }) urlSetAt!: Date;
  @Column('text', { array: true }) events!: NotificationEvent[];
  @Column('text', { default: NotifierFormat.STANDARD }) format!: NotifierFormat;
  /** The API keys that set it. It stops when one of them is revoked. */
  @Column('uuid', { array: true }) keyIds!: string[];
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

/** Where its URL and its signing secret are kept among its environment's secrets. */
export const secretNamesOf = ({ id }: Pick<Notifier, 'id'>): { url: string; secret: string } => ({
  url: `notifier:${id}:url`,
  secret: `notifier:${id}:secret`,
});
