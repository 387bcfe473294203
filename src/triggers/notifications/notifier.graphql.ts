import { Field, ID, InputType, Int, ObjectType, registerEnumType } from '@nestjs/graphql';
import { ArrayNotEmpty, IsEnum, IsIn, IsOptional } from 'class-validator';
import { connectionOf, doc, maybe, orElse, Payload } from '../../platform/index.js';
import { Named, NamedChange, NamedSave } from '../trigger.graphql.js';
import { NotificationStatus } from './notification.entity.js';
import { EVENTS, NotificationEvent, NotifierFormat } from './notifier.entity.js';

registerEnumType(NotificationEvent, {
  name: 'NotificationEvent',
  description: 'What a notifier can be told of. NOTIFIER_TEST appears only in its history.',
});
registerEnumType(NotifierFormat, {
  name: 'NotifierFormat',
  description: "The body that a notifier is sent: Pawl's own JSON, or a chat's message.",
});
registerEnumType(NotificationStatus, {
  name: 'NotificationStatus',
  description: 'Where a notification stands.',
});

@ObjectType('Notifier', doc("A URL that is told of an environment's events."))
export class NotifierType {
  @Field(() => ID, doc('Its id.')) id!: string;
  @Field(() => String, doc('Unique in its environment.')) name!: string;
  @Field(() => String, doc('The scheme and host of its URL. The rest is kept secret.')) origin!: string;
  @Field(() => Date, doc('When its URL was last set. Expect this in place of the URL.')) urlSetAt!: Date;
  @Field(() => [NotificationEvent], doc('What it is told of.')) events!: NotificationEvent[];
  @Field(() => NotifierFormat, doc('The body that it is sent.')) format!: NotifierFormat;
  @Field(() => String, doc('The key or service that created it.')) createdBy!: string;
  @Field(() => Date, doc('When it was created.')) createdAt!: Date;
}

export const NotifierConnection = connectionOf(NotifierType, 'Notifier');

@ObjectType('Notification', doc('One event on its way to a notifier.'))
export class NotificationType {
  @Field(() => ID, doc('Its id, which is sent as webhook-id.')) id!: string;
  @Field(() => NotificationEvent, doc('What happened.')) event!: NotificationEvent;
  @Field(() => NotificationStatus, doc('PENDING until it is delivered or given up.'))
  status!: NotificationStatus;
  @Field(() => Int, doc('How many times it has been sent.')) attempts!: number;
  @Field(() => String, maybe('Why the last attempt failed.')) lastError!: string | null;
  @Field(() => Date, doc('When it was made.')) createdAt!: Date;
}

export const NotificationConnection = connectionOf(NotificationType, 'Notification');

@InputType(doc('A notifier to create or change. What is left out stays as it is.'))
export class NotifierSetInput extends NamedSave {
  @Field(() => String, maybe('Where to POST. A new notifier needs it.')) url?: string | null;
  @Field(() => [NotificationEvent], maybe('What it is told of. At first, everything but RUN_SUCCEEDED.'))
  @IsOptional()
  @ArrayNotEmpty()
  @IsIn(EVENTS, { each: true })
  events?: NotificationEvent[] | null;

  @Field(
    () => NotifierFormat,
    maybe(
      "The body that it is sent. At first, and when its origin changes, the one that the URL's service takes.",
    ),
  )
  @IsOptional()
  @IsEnum(NotifierFormat)
  format?: NotifierFormat | null;

  @Field(() => Boolean, orElse(false, 'Makes a new signing secret.')) rotateSecret?: boolean | null;
}

@InputType(doc('A notifier to send a test message to.'))
export class NotifierTestInput extends Named {}

@InputType(doc('A notifier to delete.'))
export class NotifierDeleteInput extends NamedChange {}

@ObjectType(doc('The result of a change to a notifier.'))
export class NotifierPayload extends Payload {
  @Field(() => NotifierType, maybe('The notifier.')) notifier?: NotifierType;
  @Field(() => String, maybe('The signing secret, when it is new. Shown once.')) secret?: string | null;
}
