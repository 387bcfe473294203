import { Column, Entity, PrimaryColumn } from 'typeorm';

/** A file's bytes, stored once however many versions hold them. */
@Entity('file_contents')
export class FileContent {
  @PrimaryColumn('text', { primaryKeyConstraintName: 'file_contents_pkey' }) digest!: string;
  @Column('bytea') content!: Buffer;
}
