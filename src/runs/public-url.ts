import { Injectable, Optional } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance } from 'fastify';
import { RunSettings } from './runs.settings.js';
import { CALLBACK_ROUTE } from './waits/callback-token.js';

const LOOPBACK_HOSTS: Record<string, string | undefined> = { '127.0.0.1': '127.0.0.1', '::1': '[::1]' };

/** Where the outside reaches Pawl. */
@Injectable()
export class PublicUrl {
  constructor(
    private readonly settings: RunSettings,
    @Optional() private readonly host?: HttpAdapterHost,
  ) {}

  /** Without the setting, only a server that listens on loopback alone knows the address that it is reached at. */
  find(path: string): string | null {
    if (this.settings.publicUrl) return this.settings.publicUrl.replace(/\/+$/, '') + path;
    const listening = this.apiServer()?.address();
    const host = typeof listening === 'object' && listening && LOOPBACK_HOSTS[listening.address];
    return host ? `http://${host}:${listening.port}${path}` : null;
  }

  /** A worker may listen too, for probes, and so may an application that embeds Pawl without its API. */
  private apiServer(): FastifyInstance['server'] | undefined {
    const app = this.host?.httpAdapter?.getInstance<Partial<FastifyInstance>>();
    return app?.hasRoute?.({ method: 'POST', url: CALLBACK_ROUTE }) ? app.server : undefined;
  }
}
