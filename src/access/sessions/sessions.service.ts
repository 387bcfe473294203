import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Raw, Repository } from 'typeorm';
import { Database, InjectRepository, Signals } from '../../platform/database/index.js';
import { IntegerSetting, RequestError, sha256 } from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { ACCESS_ENDED, ApiKeysService } from '../keys/api-keys.service.js';
import { seal, unseal } from '../token-seal.js';
import { Session } from './session.entity.js';
import { ISSUE_TICKET, SPEND_LINK } from './session.store.js';

export class SessionSettings {
  /** How long a sign-in to the dashboard lasts. */
  @IntegerSetting('PAWL_SESSION_HOURS') sessionHours = 168;
  /** How long a link from `pawl dashboard` can be used. */
  @IntegerSetting('PAWL_SIGN_IN_LINK_MINUTES') linkMinutes = 30;
}

export interface Ticket {
  token: string;
  expiresAt: Date;
  /** The key that it stands in for. */
  actor: string;
}

/** Lets a browser act for a key without holding it. Every use checks the key itself again. */
@Injectable()
export class SessionsService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Session) private readonly sessions: Repository<Session>,
    private readonly signals: Signals,
    private readonly keys: ApiKeysService,
    private readonly settings: SessionSettings,
  ) {}

  open(key = ''): Promise<Ticket> {
    return this.issue('SESSION', key, this.settings.sessionHours * 60);
  }

  /** A token that `openByLink` takes once. */
  createLink(key = ''): Promise<Ticket> {
    return this.issue('LINK', key, this.settings.linkMinutes);
  }

  async openByLink(token: string): Promise<Ticket> {
    const link = await this.database.row(SPEND_LINK, { hash: sha256(token) });
    if (link) return this.open(unseal(link.sealedKey, token));
    throw new RequestError(
      'UNAUTHENTICATED',
      'This link was already used, or has expired. Run "pawl dashboard" for a new one.',
    );
  }

  async authenticate(token: string): Promise<Caller> {
    const key = await this.keyOf(token);
    return this.keys.authenticate(key).catch((error: unknown) => {
      if (!(error instanceof RequestError)) throw error;
      throw new RequestError(error.code, 'The key that opened this session was revoked or replaced.');
    });
  }

  /** The key that a session stands in for. */
  async keyOf(token: string): Promise<string> {
    const expiresAt = Raw((time) => `${time} > now()`);
    const session = await this.sessions.findOneBy({ hash: sha256(token), kind: 'SESSION', expiresAt });
    if (session) return unseal(session.sealedKey, token);
    throw new RequestError(
      'UNAUTHENTICATED',
      `This session has ended: it was signed out, or is past its ${this.settings.sessionHours} hours. Sign in again.`,
    );
  }

  async close(token: string): Promise<void> {
    const { affected } = await this.sessions.delete({ hash: sha256(token) });
    if (affected) await this.signals.send(this.database, ACCESS_ENDED);
  }

  private async issue(kind: Session['kind'], key: string, minutes: number): Promise<Ticket> {
    const { actor } = await this.keys.authenticate(key);
    const token = randomBytes(32).toString('hex');
    const ticket = { hash: sha256(token), kind, sealedKey: seal(key, token), minutes };
    const { expiresAt } = await this.database.one(ISSUE_TICKET, ticket);
    return { token, expiresAt, actor };
  }
}
