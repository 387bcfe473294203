import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, maybe, PageArgs, toPayload } from '../../platform/index.js';
import { Sponsors } from '../sponsors.js';
import { NamedPageArgs } from '../trigger.graphql.js';
import type { Notification } from './notification.entity.js';
import type { Notifier } from './notifier.entity.js';
import {
  NotificationConnection,
  NotificationType,
  NotifierConnection,
  NotifierDeleteInput,
  NotifierPayload,
  NotifierSetInput,
  NotifierTestInput,
  NotifierType,
} from './notifier.graphql.js';
import { NotifiersService } from './notifiers.service.js';

@Resolver(() => NotifierType)
export class NotifiersResolver {
  constructor(
    private readonly service: NotifiersService,
    private readonly sponsors: Sponsors,
  ) {}

  @Query(() => NotifierConnection, doc("An environment's notifiers, by name."))
  notifiers(@CurrentCaller() caller: Caller, @Args() args: NamedPageArgs): Promise<Page<Notifier>> {
    return this.service.list(caller, args);
  }

  @Mutation(
    () => NotifierPayload,
    doc('Creates a notifier, or changes the one of that name. Needs APPLY and READ.'),
  )
  notifierSet(
    @CurrentCaller() caller: Caller,
    @Args('input') input: NotifierSetInput,
  ): Promise<NotifierPayload> {
    return toPayload(() => this.service.set(caller, input));
  }

  @Mutation(() => NotifierPayload, doc('Sends a test message now, and reports a failure. Needs APPLY.'))
  notifierTest(
    @CurrentCaller() caller: Caller,
    @Args('input') input: NotifierTestInput,
  ): Promise<NotifierPayload> {
    return toPayload(async () => ({ notifier: await this.service.test(caller, input) }));
  }

  @Mutation(
    () => NotifierPayload,
    doc('Deletes a notifier, with what it has not been sent yet. Needs APPLY.'),
  )
  notifierDelete(
    @CurrentCaller() caller: Caller,
    @Args('input') input: NotifierDeleteInput,
  ): Promise<NotifierPayload> {
    return toPayload(async () => ({ notifier: await this.service.delete(caller, input) }));
  }

  @ResolveField(
    () => Boolean,
    doc('True once a key that set it is revoked. Nothing is sent until its URL is set again.'),
  )
  paused(@Parent() notifier: Notifier): Promise<boolean> {
    return this.sponsors.anyRevoked(notifier);
  }

  @ResolveField(
    () => NotificationType,
    maybe('The newest that has been tried. With a `lastError`, the notifier is failing.'),
  )
  lastNotification(@Parent() { id }: Notifier): Promise<Notification | null> {
    return this.service.loadLastAttempted(id);
  }

  @ResolveField(() => NotificationConnection, doc('Newest first. Needs READ.'))
  notifications(
    @CurrentCaller() caller: Caller,
    @Parent() notifier: Notifier,
    @Args() page: PageArgs,
  ): Promise<Page<Notification>> {
    return this.service.listNotifications(caller, notifier, page);
  }
}
