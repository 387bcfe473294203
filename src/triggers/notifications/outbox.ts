import { Injectable, type OnModuleInit } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { Database, DomainError } from '../../platform/index.js';
import { Queue, Topic, type Lane } from '../../platform/queue/index.js';
import { idOfDaysAgo } from '../history.js';
import { TriggerSettings } from '../triggers.settings.js';
import { bodyOf, Courier } from './courier.js';
import { NotificationStatus, type Notification } from './notification.entity.js';
import type { NotificationEvent, Notifier } from './notifier.entity.js';

/** Something that happened, as notifiers are told it. */
export interface News {
  environment: string;
  /** The id of what it is about. */
  subject: string;
  text: string;
  data: object;
}

type Sending = Pick<Notification, 'id' | 'attempts'>;

const NotificationDue = new Topic<Sending>('notification.due');
/** A lane of their own, so that a slow receiver holds up no schedule. */
const LANE: Lane = { name: 'notifications', slots: 8 };
/** The pause after each failed attempt. They add up to a little over a day. */
const RETRY_SECONDS = [5, 60, 300, 1800, 7200, 18_000, 36_000, 36_000];

/** Keeps each notification until its notifier has taken it, or has failed every attempt. */
@Injectable()
export class Outbox implements OnModuleInit {
  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly settings: TriggerSettings,
    private readonly courier: Courier,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(NotificationDue, {
      task: 'notify',
      lane: LANE,
      handle: (sending, stopping) => this.attempt(sending, stopping),
    });
  }

  async post(event: NotificationEvent, { environment, subject, text, data }: News): Promise<void> {
    const notifiers = await this.database.rows<Pick<Notifier, 'id'>>(
      'select id from pawl.notifiers where environment = $1 and $2 = any(events)',
      [environment, event],
    );
    const body = bodyOf(event.toLowerCase().replace('_', '.'), text, { environment, ...data });
    for (const notifier of notifiers) {
      await this.database.transaction(async (tx) => {
        const sending = await tx.row<Sending>(
          `with dropped as (delete from pawl.notifications where notifier_id = $2 and id < $6 and status <> 'PENDING')
           insert into pawl.notifications (id, notifier_id, event, subject, body) values ($1, $2, $3, $4, $5)
           on conflict do nothing returning id, attempts`,
          [uuid(), notifier.id, event, subject, body, idOfDaysAgo(this.settings.historyDays)],
        );
        if (sending) await this.queue.publish(tx, NotificationDue, sending);
      });
    }
  }

  private async attempt({ id, attempts }: Sending, stopping: AbortSignal): Promise<void> {
    const due = await this.database.row<Notifier & Pick<Notification, 'body'>>(
      `select notifier.*, body from pawl.notifications n join pawl.notifiers notifier on notifier.id = notifier_id
       where n.id = $1 and attempts = $2`,
      [id, attempts],
    );
    if (!due) return;
    try {
      await this.courier.send(due, id, due.body, stopping);
      await this.settle({ id, attempts }, NotificationStatus.DELIVERED, null);
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      const status = attempts < RETRY_SECONDS.length ? NotificationStatus.PENDING : NotificationStatus.FAILED;
      await this.settle({ id, attempts }, status, error.message);
    }
  }

  private settle({ id, attempts }: Sending, status: NotificationStatus, error: string | null): Promise<void> {
    return this.database.transaction(async (tx) => {
      const next = await tx.row<Sending>(
        `update pawl.notifications set status = $3, last_error = $4, attempts = attempts + 1
         where id = $1 and attempts = $2 returning id, attempts`,
        [id, attempts, status, error],
      );
      if (!next || status !== NotificationStatus.PENDING) return;
      await this.queue.publish(
        tx,
        NotificationDue,
        next,
        new Date(Date.now() + (RETRY_SECONDS[attempts] ?? 0) * 1000),
      );
    });
  }
}
