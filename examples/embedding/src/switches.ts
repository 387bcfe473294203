import { Injectable, Module } from '@nestjs/common';
import { InjectRepository, TypeOrmModule } from '@nestjs/typeorm';
import type { FlagName, FlagSource } from 'pawl';
import { Column, Entity, PrimaryColumn, Repository } from 'typeorm';

@Entity('switches')
class Switch {
  @PrimaryColumn('text') name!: string;
  @Column('boolean') enabled!: boolean;
}

/** The help desk's own feature switches. Pawl's flag is one of them, and is on until it is set. */
@Injectable()
export class Switches implements FlagSource {
  constructor(@InjectRepository(Switch) private readonly switches: Repository<Switch>) {}

  async isEnabled(name: FlagName): Promise<boolean> {
    return (await this.switches.findOneBy({ name }))?.enabled ?? true;
  }

  async set(name: FlagName, enabled: boolean): Promise<void> {
    await this.switches.save({ name, enabled });
  }
}

@Module({ imports: [TypeOrmModule.forFeature([Switch])], providers: [Switches], exports: [Switches] })
export class SwitchesModule {}
