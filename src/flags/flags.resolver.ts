import { Field, ObjectType, Query, Resolver } from '@nestjs/graphql';
import { doc } from '../platform/index.js';
import { FlagsService, type Flag } from './flags.service.js';

@ObjectType('Flag', doc('A switch for the whole installation.'))
export class FlagType {
  @Field(() => String, doc('Also the name of the variable that can lock it.')) name!: string;
  @Field(() => Boolean, doc('Its value in this process.')) enabled!: boolean;
  @Field(() => Boolean, doc('True when an environment variable decides it.')) locked!: boolean;
}

@Resolver()
export class FlagsResolver {
  constructor(private readonly service: FlagsService) {}

  @Query(() => [FlagType], doc('Every flag. Any key may read them.'))
  flags(): Promise<Flag[]> {
    return this.service.list();
  }
}
