import { Injectable, type OnModuleInit } from '@nestjs/common';
import { ArrayContains, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Database, InjectRepository } from '../../platform/database/index.js';
import { DomainError } from '../../platform/index.js';
import { Queue, Topic, type Lane } from '../../platform/queue/index.js';
import { idOfDaysAgo } from '../history.js';
import { TriggerSettings } from '../triggers.settings.js';
import { Courier, type News } from './courier.js';
import { Notification, NotificationStatus } from './notification.entity.js';
import { POST_NOTIFICATION, SETTLE_ATTEMPT } from './notification.store.js';
import { NotificationEvent, Notifier } from './notifier.entity.js';

/** `subject` is the id of what it is about. */
export type Report = News & { event: NotificationEvent; subject: string };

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
    @InjectRepository(Notifier) private readonly notifiers: Repository<Notifier>,
    @InjectRepository(Notification) private readonly notifications: Repository<Notification>,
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

  async post(report: Report): Promise<void> {
    const { event, environment, subject } = report;
    const notifiers = await this.notifiers.findBy({ environment, events: ArrayContains([event]) });
    const body = this.courier.write(event.toLowerCase().replace('_', '.'), report);
    const news = { event, subject, body, oldestId: idOfDaysAgo(this.settings.historyDays) };
    for (const notifier of notifiers) {
      await this.database.transaction(async (tx) => {
        const sending = await tx.row(POST_NOTIFICATION, { ...news, id: uuid(), notifier });
        if (sending) await this.queue.publish(tx, NotificationDue, sending);
      });
    }
  }

  /** Sends a test message at once, and only once. It goes into the history, and what went wrong is thrown. */
  async test(notifier: Notifier): Promise<void> {
    const { environment } = notifier;
    const id = uuid();
    const text = `Pawl will send events of the environment ${environment} here.`;
    const body = this.courier.write('notifier.test', { environment, text, page: 'triggers', data: {} });
    const record = (status: NotificationStatus, error: string | null): Promise<void> =>
      this.database.transaction(async (tx) => {
        const news = { event: NotificationEvent.NOTIFIER_TEST, subject: id, body };
        await tx.row(POST_NOTIFICATION, {
          ...news,
          id,
          notifier,
          oldestId: idOfDaysAgo(this.settings.historyDays),
        });
        await tx.row(SETTLE_ATTEMPT, { id, attempts: 0, status, error });
      });
    try {
      await this.courier.send(notifier, id, body);
    } catch (error) {
      if (error instanceof DomainError) await record(NotificationStatus.FAILED, error.message);
      throw error;
    }
    await record(NotificationStatus.DELIVERED, null);
  }

  private async attempt({ id, attempts }: Sending, stopping: AbortSignal): Promise<void> {
    const due = await this.notifications.findOneBy({ id, attempts });
    const notifier = due && (await this.notifiers.findOneBy({ id: due.notifierId }));
    if (!notifier) return;
    try {
      await this.courier.send(notifier, id, due.body, stopping);
      await this.settle({ id, attempts }, NotificationStatus.DELIVERED, null);
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      const status = attempts < RETRY_SECONDS.length ? NotificationStatus.PENDING : NotificationStatus.FAILED;
      await this.settle({ id, attempts }, status, error.message);
    }
  }

  private settle({ id, attempts }: Sending, status: NotificationStatus, error: string | null): Promise<void> {
    return this.database.transaction(async (tx) => {
      const next = await tx.row(SETTLE_ATTEMPT, { id, attempts, status, error });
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
