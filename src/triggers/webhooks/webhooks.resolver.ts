import { Args, Mutation, Parent, Query, ResolveField, Resolver } from '@nestjs/graphql';
import { CurrentCaller, type Caller } from '../../access/index.js';
import type { Page } from '../../platform/database/index.js';
import { doc, JsonScalar, maybe, toPayload } from '../../platform/index.js';
import { SignatureScheme, type Webhook } from '../trigger.entity.js';
import { NamedPageArgs } from '../trigger.graphql.js';
import { WebhookConnection, WebhookPayload, WebhookSetInput, WebhookType } from './webhook.graphql.js';
import { WebhooksService } from './webhooks.service.js';

@Resolver(() => WebhookType)
export class WebhooksResolver {
  constructor(private readonly service: WebhooksService) {}

  @Query(() => WebhookConnection, doc("An environment's webhooks, by name."))
  webhooks(@CurrentCaller() caller: Caller, @Args() args: NamedPageArgs): Promise<Page<Webhook>> {
    return this.service.list(caller, args);
  }

  @Mutation(() => WebhookPayload, doc('Creates a webhook, or changes the one of that name. Needs RUN.'))
  webhookSet(
    @CurrentCaller() caller: Caller,
    @Args('input') input: WebhookSetInput,
  ): Promise<WebhookPayload> {
    return toPayload(() => this.service.set(caller, input));
  }

  @ResolveField(() => SignatureScheme, maybe('How its deliveries must be signed.'))
  signature(@Parent() { config }: Webhook): SignatureScheme | null {
    return config.signature;
  }

  @ResolveField(
    () => Boolean,
    doc("True while it waits for Slack's or Stripe's secret, and refuses every delivery."),
  )
  lacksSecret(@Parent() webhook: Webhook): Promise<boolean> {
    return this.service.lacksSecret(webhook);
  }

  @ResolveField(() => JsonScalar, maybe('What picks the params. Null when they are the body.'))
  mapping(@Parent() { config }: Webhook): object | null {
    return config.mapping;
  }

  @ResolveField(() => JsonScalar, maybe('What a delivery must meet to start a run.'))
  when(@Parent() { config }: Webhook): object | null {
    return config.when;
  }

  @ResolveField(() => String, maybe('Where the id of a delivery is. Null for the usual headers.'))
  deliveryId(@Parent() { config }: Webhook): string | null {
    return config.deliveryId;
  }

  @ResolveField(() => String, maybe('What picks the session of a delivery.'))
  session(@Parent() { config }: Webhook): string | null {
    return config.session ?? null;
  }

  @ResolveField(() => String, maybe('The signal that it sends. Null when it starts runs.'))
  signal(@Parent() { config }: Webhook): string | null {
    return config.signal ?? null;
  }

  @ResolveField(() => String, maybe('What picks the run to signal.'))
  runId(@Parent() { config }: Webhook): string | null {
    return config.runId ?? null;
  }
}
