import { Field, Int, ObjectType, Parent, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, Scope, type Caller } from '../../access/index.js';
import { bulky, doc, maybe } from '../../platform/index.js';
import { SnapshotPayload, type Plan } from '../../snapshots/index.js';
import { ImpactService } from './impact.service.js';

@ObjectType(
  'AffectedCalls',
  doc('Recent calls of one name, which a change to the project would treat otherwise.'),
)
class AffectedCallsType {
  @Field(() => String, doc('The agent or the step that made them.')) holder!: string;
  @Field(() => String, doc('Such as `tool.shop.refund`.')) uses!: string;
  @Field(() => Int, doc('How many.')) calls!: number;
  @Field(() => String, maybe("The denial's code.")) code?: string;
}

@ObjectType('UnusedGrant', doc('A grant that an agent has not used, though it has made other calls.'))
class UnusedGrantType {
  @Field(() => String, doc("The agent's name.")) agent!: string;
  @Field(() => String, doc('The entry of its `tools`.')) grant!: string;
}

@ObjectType('PlanImpact', doc('What a project would have made of the calls that went out lately.'))
class ImpactType {
  @Field(() => Int, doc('How far back it looks.')) days!: number;
  @Field(() => Int, doc('How many calls it has judged.')) calls!: number;
  @Field(() => Boolean, doc('There were too many to judge them all, so it took the latest.'))
  sampled!: boolean;
  @Field(() => [AffectedCallsType], doc('Those that would now be denied.')) denied!: AffectedCallsType[];
  @Field(() => [AffectedCallsType], doc('Those that need approval, and would go out with none.'))
  unapproved!: AffectedCallsType[];
  @Field(() => [UnusedGrantType], doc('The grants that none of them has used.'))
  unusedGrants!: UnusedGrantType[];
}

@Resolver(() => SnapshotPayload)
export class ImpactResolver {
  constructor(private readonly service: ImpactService) {}

  @ResolveField(() => ImpactType, {
    ...bulky('Recent calls, judged under it. Null for a key without READ.'),
    nullable: true,
  })
  async impact(
    @CurrentCaller() caller: Caller,
    @Parent() plan: Plan | { proposed?: undefined },
  ): Promise<ImpactType | null> {
    return plan.proposed && caller.scopes.includes(Scope.READ) ? this.service.of(caller, plan) : null;
  }
}
