import type { Server } from 'node:http';
import { Injectable, Optional } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Database, type Sql } from '../../platform/database/index.js';
import { DomainError, sha256 } from '../../platform/index.js';
import { RunSettings } from '../runs.settings.js';
import { newCallbackToken } from './callback-token.js';
import { RunCallback } from './signal.entity.js';

export const CALLBACKS_PATH = '/callbacks';

const LOOPBACK_HOSTS: Record<string, string | undefined> = { '127.0.0.1': '127.0.0.1', '::1': '[::1]' };

/** The URLs at which the outside can signal a run with no key. */
@Injectable()
export class Callbacks {
  constructor(
    private readonly database: Database,
    private readonly settings: RunSettings,
    @Optional() private readonly host?: HttpAdapterHost,
  ) {}

  async create(tx: Sql, runId: string, name: string): Promise<string> {
    const [base, token] = [this.baseUrl(), newCallbackToken()];
    await tx.repository(RunCallback).insert({ tokenDigest: sha256(token), runId, name });
    return `${base}${CALLBACKS_PATH}/${token}`;
  }

  find(token: string): Promise<RunCallback | null> {
    return this.database.repository(RunCallback).findOneBy({ tokenDigest: sha256(token) });
  }

  /** Only a server that listens on loopback alone knows the address that it is reached at. */
  private baseUrl(): string {
    if (this.settings.publicUrl) return this.settings.publicUrl.replace(/\/+$/, '');
    const listening = (this.host?.httpAdapter?.getHttpServer() as Server | undefined)?.address();
    const host = typeof listening === 'object' && listening && LOOPBACK_HOSTS[listening.address];
    if (host) return `http://${host}:${listening.port}`;
    throw new DomainError(
      'PUBLIC_URL_MISSING',
      'This worker does not know where Pawl is reached from outside. An operator has to set PAWL_PUBLIC_URL.',
    );
  }
}
