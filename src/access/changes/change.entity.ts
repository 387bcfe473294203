import { Column, Entity, Index, PrimaryColumn } from 'typeorm';

/** One line of the log of who changed what. */
@Entity('changes')
@Index('changes_environment_idx', ['environment', 'id'])
@Index('changes_subject_idx', ['environment', 'subject', 'id'])
export class Change {
  @PrimaryColumn('uuid', { primaryKeyConstraintName: 'changes_pkey' }) id!: string;
  /** Null for a change to the whole installation. */
  @Column('text', { nullable: true }) environment!: string | null;
  @Column('text') actor!: string;
  /** Such as `version.activated`. */
  @Column('text') action!: string;
  /** Such as `agent:triage`. */
  @Column('text') subject!: string;
  @Column('json') detail!: object;
  @Column('timestamptz', { default: () => 'now()' }) createdAt!: Date;
}

/** A change without its detail, which can hold a schedule's params. */
export type ChangeSummary = Omit<Change, 'detail'>;
