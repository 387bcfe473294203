import { Field, InputType, ObjectType, registerEnumType } from '@nestjs/graphql';
import { connectionOf, doc, JsonScalar, maybe, orElse, Payload } from '../../platform/index.js';
import { SignatureScheme } from '../trigger.entity.js';
import { TriggerInput, TriggerType } from '../trigger.graphql.js';

registerEnumType(SignatureScheme, {
  name: 'SignatureScheme',
  description: 'How a sender signs: as GitHub, Slack or Stripe does, or by Standard Webhooks.',
});

@ObjectType('Webhook', {
  ...doc('Starts or signals a run for each POST to its secret URL.'),
  implements: () => TriggerType,
})
export class WebhookType extends TriggerType {}

export const WebhookConnection = connectionOf(WebhookType, 'Webhook');

@InputType(doc('A webhook to create or change. What is left out stays as it is, and null clears it.'))
export class WebhookSetInput extends TriggerInput {
  @Field(() => SignatureScheme, maybe('Refuses deliveries that are not signed this way.'))
  signature?: SignatureScheme | null;

  @Field(
    () => String,
    maybe(
      'What the sender signs with. One is made if there is none yet, except for Slack and Stripe, which make their own.',
    ),
  )
  secret?: string | null;

  @Field(
    () => JsonScalar,
    maybe('The params, such as {"pr": "${body.number}"}. Without it they are the body.'),
  )
  mapping?: unknown;

  @Field(() => JsonScalar, maybe('A predicate, such as {"field": "body.action", "equals": "opened"}.'))
  when?: unknown;

  @Field(
    () => String,
    maybe('Where the id of a delivery is, such as "${body.id}", if not in the usual headers.'),
  )
  deliveryId?: string | null;

  @Field(() => String, maybe('The session of a delivery, such as "${body.event.channel}".'))
  session?: string | null;

  @Field(
    () => String,
    maybe(
      'Starts no run, and sends a signal of this name to the run that `runId` or `session` picks. The mapping gives its payload.',
    ),
  )
  signal?: string | null;

  @Field(() => String, maybe('Where the id of the run to signal is, such as "${body.metadata.run}".'))
  runId?: string | null;

  @Field(() => Boolean, orElse(false, 'Makes a new URL. The old one stops working.'))
  rotateUrl?: boolean | null;

  @Field(() => Boolean, orElse(false, 'Makes a new signing secret. The old one stops working.'))
  rotateSecret?: boolean | null;
}

@ObjectType(doc('The result of setting a webhook.'))
export class WebhookPayload extends Payload {
  @Field(() => WebhookType, maybe('The webhook.')) webhook?: WebhookType;
  @Field(() => String, maybe("Its URL's path, when that is new. Shown once.")) path?: string | null;
  @Field(() => String, maybe('The signing secret, when Pawl has just made it. Shown once.'))
  secret?: string | null;
}
