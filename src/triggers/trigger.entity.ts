import { Check, Column, Entity, ForeignKey, PrimaryColumn, Unique } from 'typeorm';
import { Environment } from '../access/index.js';
import type { JsonObject } from '../platform/index.js';
import type { Predicate } from '../versions/index.js';

export enum SignatureScheme {
  GITHUB = 'GITHUB',
  STANDARD = 'STANDARD',
  SLACK = 'SLACK',
  STRIPE = 'STRIPE',
}

export interface Configs {
  schedule: { cron: string; timeZone: string; params: JsonObject };
  webhook: {
    signature: SignatureScheme | null;
    mapping: JsonObject | null;
    when: Predicate | null;
    deliveryId: string | null;
    session?: string | null;
    /** With this, a delivery is a signal of that name, to the run that `runId` or `session` picks. */
    signal?: string | null;
    runId?: string | null;
  };
}

export type Kind = keyof Configs;

/** Something that starts runs by itself: a clock, or another system. */
@Entity('triggers')
@Unique('triggers_name_key', ['environment', 'name'])
@Unique('triggers_token_key', ['tokenHash'])
@Check('triggers_target_check', '(agent is null) <> (workflow is null)')
export class Trigger<K extends Kind = Kind> {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'triggers_pkey' }) id!: string;
  @Column('text') @ForeignKey(() => Environment, { name: 'triggers_environment_fkey' }) environment!: string;
  @Column('text') name!: string;
  @Column('text') kind!: K;
  /** A name, so each firing binds whatever is active by then. */
  @Column('text', { nullable: true }) agent!: string | null;
  @Column('text', { nullable: true }) workflow!: string | null;
  @Column('json') config!: Configs[K];
  @Column('boolean', { default: false }) paused!: boolean;
  /** A schedule's next time. */
  @Column('timestamptz', { nullable: true }) dueAt!: Date | null;
  /** The SHA-256 of the secret in a webhook's URL. */
  @Column('text', { nullable: true }) tokenHash!: string | null;
  /** The API keys that set it. It stops when one of them is revoked. */
  @Column('uuid', { array: true }) keyIds!: string[];
  @Column('text') createdBy!: string;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

export type Schedule = Trigger<'schedule'>;
/** What a list holds of a schedule: its params can be large. */
export type ScheduleSummary = Omit<Schedule, 'config'> & { config: Omit<Configs['schedule'], 'params'> };
export type Webhook = Trigger<'webhook'>;

/** How the change log names it, and who its runs were created by. */
export const labelOf = ({ kind, name }: Pick<Trigger, 'kind' | 'name'>): string => `${kind}:${name}`;

/** Where its signing secret is kept among its environment's secrets. */
export const secretNameOf = ({ id }: Pick<Trigger, 'id'>): string => `trigger:${id}`;
