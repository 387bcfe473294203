import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { Database, IntegerSetting, RequestError, sha256, Signals } from '../../platform/index.js';
import type { Caller } from '../caller.js';
import { ACCESS_ENDED, ApiKeysService } from '../keys/api-keys.service.js';
import { sealKey, unsealKey } from './sealed-key.js';
import type { Session } from './session.entity.js';

export class SessionSettings {
  @IntegerSetting('PAWL_SESSION_HOURS') sessionHours = 168;
  @IntegerSetting('PAWL_SIGN_IN_LINK_MINUTES') linkMinutes = 30;
}

export interface Ticket {
  token: string;
  expiresAt: Date;
}

/** Lets a browser act for a key without holding it. Every use checks the key itself again. */
@Injectable()
export class SessionsService {
  constructor(
    private readonly database: Database,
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
    const link = await this.database.row<Session>(
      `delete from pawl.sessions where hash = $1 and kind = 'LINK' and expires_at > now() returning *`,
      [sha256(token)],
    );
    if (link) return this.open(unsealKey(link.sealedKey, token));
    throw new RequestError(
      'UNAUTHENTICATED',
      'This link was already used, or has expired. Run "pawl dashboard" for a new one.',
    );
  }

  async authenticate(token: string): Promise<Caller> {
    const session = await this.database.row<Session>(
      `select * from pawl.sessions where hash = $1 and kind = 'SESSION' and expires_at > now()`,
      [sha256(token)],
    );
    if (!session) throw new RequestError('UNAUTHENTICATED', 'This session has ended. Sign in again.');
    return this.keys.authenticate(unsealKey(session.sealedKey, token));
  }

  async close(token: string): Promise<void> {
    const closed = await this.database.execute('delete from pawl.sessions where hash = $1', [sha256(token)]);
    if (closed > 0) await this.signals.send(this.database, ACCESS_ENDED);
  }

  private async issue(kind: Session['kind'], key: string, minutes: number): Promise<Ticket> {
    await this.keys.authenticate(key);
    const token = randomBytes(32).toString('hex');
    const { expiresAt } = await this.database.one<Session>(
      `with expired as (delete from pawl.sessions where expires_at < now())
       insert into pawl.sessions (hash, kind, sealed_key, expires_at)
       values ($1, $2, $3, now() + make_interval(mins => $4)) returning expires_at`,
      [sha256(token), kind, sealKey(key, token), minutes],
    );
    return { token, expiresAt };
  }
}
