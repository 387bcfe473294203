import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import {
  assertEnvironmentExists,
  authorize,
  recordChange,
  Scope,
  SecretsService,
  type Caller,
} from '../../access/index.js';
import {
  batchBy,
  Database,
  InjectRepository,
  Signals,
  type Page,
  type PageRequest,
  type Sql,
} from '../../platform/database/index.js';
import { assertAsExpected, assertValid, DomainError } from '../../platform/index.js';
import { readHistory } from '../history.js';
import { listByName, type ListRequest } from '../named-rows.js';
import { generateSecret } from '../signing-secret.js';
import { sponsorOf } from '../sponsors.js';
import type { Named, NamedChange, NamedSave } from '../trigger.graphql.js';
import { formatFor } from './formats.js';
import { Notification } from './notification.entity.js';
import { LAST_ATTEMPTED } from './notification.store.js';
import {
  EVENTS,
  NotificationEvent,
  Notifier,
  NotifierFormat,
  NOTIFIERS_CHANGED,
  secretNamesOf,
} from './notifier.entity.js';
import { NotifierSetInput } from './notifier.graphql.js';
import { LOCK_NOTIFIER, SAVE_NOTIFIER } from './notifier.store.js';
import { Outbox } from './outbox.js';

const MAX_URL_LENGTH = 2000;
/** A message for every run that goes well would bury the rest. */
const USUAL_EVENTS = EVENTS.filter((event) => event !== NotificationEvent.RUN_SUCCEEDED);

@Injectable()
export class NotifiersService {
  /** By the id of a notifier that the caller has already been allowed to see. */
  readonly loadLastAttempted = batchBy<Notification>(
    ({ notifierId }) => notifierId,
    (ids) => this.database.rows(LAST_ATTEMPTED, { ids }),
  );

  constructor(
    private readonly database: Database,
    @InjectRepository(Notifier) private readonly notifiers: Repository<Notifier>,
    @InjectRepository(Notification) private readonly notifications: Repository<Notification>,
    private readonly secrets: SecretsService,
    private readonly outbox: Outbox,
    private readonly signals: Signals,
  ) {}

  list(caller: Caller, request: ListRequest = {}): Promise<Page<Notifier>> {
    return listByName(this.notifiers, caller, request);
  }

  /** Newest first. */
  async listNotifications(
    caller: Caller,
    notifier: Notifier,
    page: PageRequest = {},
  ): Promise<Page<Notification>> {
    authorize(caller, Scope.READ, notifier.environment);
    return readHistory(this.notifications, { notifierId: notifier.id }, page);
  }

  /** It sends what READ shows to a place outside, which is what APPLY decides. Whoever sets the URL takes it over. */
  async set(caller: Caller, input: NotifierSetInput): Promise<{ notifier: Notifier; secret: string | null }> {
    authorize(caller, Scope.READ);
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(NotifierSetInput, input);
    const url = typeof input.url === 'string' ? readUrl(input.url) : null;
    const events = input.events && [...new Set(input.events)];
    const id = uuid();
    return this.database.transaction(async (tx) => {
      await assertEnvironmentExists(tx, environment);
      await lockAsExpected(tx, environment, input);
      const notifier = await tx.one(SAVE_NOTIFIER, {
        id,
        environment,
        name: input.name,
        origin: url?.origin,
        events,
        usualEvents: USUAL_EVENTS,
        format: input.format,
        formatOfUrl: url ? formatFor(url) : NotifierFormat.STANDARD,
        ...sponsorOf(caller),
      });
      const isNew = notifier.id === id;
      if (isNew && !url)
        throw new DomainError('INVALID_INPUT', 'A new notifier needs a URL.', { field: 'url' });
      const secret = isNew || input.rotateSecret ? generateSecret() : null;
      const names = secretNamesOf(notifier);
      if (url) await this.secrets.put(tx, environment, names.url, url.href);
      if (secret) await this.secrets.put(tx, environment, names.secret, secret);
      await log(tx, caller, notifier, isNew ? 'created' : 'changed');
      await this.signals.send(tx, NOTIFIERS_CHANGED);
      return { notifier, secret };
    });
  }

  /** Sends one message at once, and throws why it was not taken. */
  async test(caller: Caller, ref: Named): Promise<Notifier> {
    const notifier = await this.get(caller, ref);
    await this.outbox.test(notifier);
    return notifier;
  }

  async delete(caller: Caller, ref: NamedChange): Promise<Notifier> {
    const notifier = await this.get(caller, ref);
    return this.database.transaction(async (tx) => {
      await lockAsExpected(tx, notifier.environment, ref);
      await tx.repository(Notifier).delete({ id: notifier.id });
      for (const name of Object.values(secretNamesOf(notifier)))
        await this.secrets.remove(tx, notifier.environment, name);
      await log(tx, caller, notifier, 'deleted');
      await this.signals.send(tx, NOTIFIERS_CHANGED);
      return notifier;
    });
  }

  private async get(caller: Caller, { name, ...ref }: Named): Promise<Notifier> {
    const environment = authorize(caller, Scope.APPLY, ref.environment);
    const notifier = await this.notifiers.findOneBy({ environment, name });
    if (notifier) return notifier;
    throw new DomainError('NOTIFIER_NOT_FOUND', `There is no notifier "${name}".`, { field: 'name' });
  }
}

async function lockAsExpected(tx: Sql, environment: string, change: NamedSave): Promise<void> {
  const { name } = change;
  await tx.execute(LOCK_NOTIFIER, { environment, name });
  const found = await tx.repository(Notifier).findOneBy({ environment, name });
  const settings = found && {
    id: found.id,
    origin: found.origin,
    urlSetAt: found.urlSetAt,
    events: found.events,
    format: found.format,
  };
  assertAsExpected(`notifier "${name}"`, change, settings);
}

function readUrl(text: string): URL {
  const url = text.length <= MAX_URL_LENGTH && URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new DomainError(
    'BAD_URL',
    `The URL must start with https:// or http://, hold no user or password, and have ${MAX_URL_LENGTH} characters at most.`,
    { field: 'url' },
  );
}

function log(
  tx: Sql,
  caller: Caller,
  { environment, name, origin, events, format }: Notifier,
  verb: string,
): Promise<void> {
  return recordChange(tx, caller, {
    environment,
    action: `notifier.${verb}`,
    subject: `notifier:${name}`,
    detail: { origin, events, format },
  });
}
