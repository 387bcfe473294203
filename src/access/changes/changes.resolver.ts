import {
  Args,
  ArgsType,
  Field,
  ID,
  IntersectionType,
  ObjectType,
  Parent,
  Query,
  ResolveField,
  Resolver,
} from '@nestjs/graphql';
import type { Page } from '../../platform/database/index.js';
import {
  connectionOf,
  doc,
  JsonScalar,
  maybe,
  PageArgs,
  Room,
  type ResponseRoom,
} from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { CurrentCaller } from '../current-caller.js';
import { InEnvironment } from '../environments/environment.graphql.js';
import type { Change, ChangeSummary } from './change.entity.js';
import { ChangesService } from './changes.service.js';

@ObjectType('Change', doc('One line of the log of who changed what.'))
export class ChangeType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('The key or service that made it.')) actor!: string;
  @Field(() => String, doc('What happened, such as "version.activated".')) action!: string;
  @Field(() => String, doc('What it happened to, such as "agent:triage".')) subject!: string;
  @Field(() => Date, doc('When it happened.')) createdAt!: Date;
}

export const ChangeConnection = connectionOf(ChangeType, 'Change');

@ArgsType()
export class EnvironmentPageArgs extends IntersectionType(InEnvironment, PageArgs, ArgsType) {}

@ArgsType()
class ChangesArgs extends EnvironmentPageArgs {
  @Field(() => String, maybe('Only the changes to this subject.')) subject?: string | null;
}

@Resolver(() => ChangeType)
export class ChangesResolver {
  constructor(private readonly service: ChangesService) {}

  @Query(() => ChangeConnection, doc('Who changed what in an environment, newest first.'))
  changes(@CurrentCaller() caller: Caller, @Args() args: ChangesArgs): Promise<Page<ChangeType>> {
    return this.service.listSummaries(caller, args);
  }

  @ResolveField(() => JsonScalar, doc('The particulars, which depend on the action.'))
  async detail(
    @Parent() change: ChangeSummary & Partial<Change>,
    @Room() room: ResponseRoom,
  ): Promise<object | null> {
    return change.detail ?? this.service.detailOf(room, change.id);
  }

  @Query(() => ChangeConnection, doc('Who changed flags and packages, newest first. Admin only.'))
  installationChanges(@CurrentCaller() caller: Caller, @Args() page: PageArgs): Promise<Page<ChangeType>> {
    return this.service.listForInstallation(caller, page);
  }
}
