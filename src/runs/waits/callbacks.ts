import { Injectable } from '@nestjs/common';
import { Database, type Sql } from '../../platform/database/index.js';
import { DomainError, sha256 } from '../../platform/index.js';
import { PublicUrl } from '../public-url.js';
import { CALLBACKS_PATH, newCallbackToken } from './callback-token.js';
import { RunCallback } from './signal.entity.js';

/** The URLs at which the outside can signal a run with no key. */
@Injectable()
export class Callbacks {
  constructor(
    private readonly database: Database,
    private readonly publicUrl: PublicUrl,
  ) {}

  async create(tx: Sql, runId: string, name: string): Promise<string> {
    const [base, token] = [this.baseUrl(), newCallbackToken()];
    await tx.repository(RunCallback).insert({ tokenDigest: sha256(token), runId, name });
    return `${base}${CALLBACKS_PATH}/${token}`;
  }

  find(token: string): Promise<RunCallback | null> {
    return this.database.repository(RunCallback).findOneBy({ tokenDigest: sha256(token) });
  }

  private baseUrl(): string {
    const url = this.publicUrl.find('');
    if (url) return url;
    throw new DomainError(
      'PUBLIC_URL_MISSING',
      'This worker does not know where Pawl is reached from outside. An operator has to set PAWL_PUBLIC_URL.',
    );
  }
}
