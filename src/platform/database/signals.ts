import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, Logger, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import pg from 'pg';
import { messageOf } from '../errors.js';
import { NOTICE_DEAD_PEERS } from './connection.js';
import { Database, type Sql } from './database.js';

export const SIGNAL_CHANNEL = 'pawl';
const RECONNECT_MS = 250;

/** An SQL expression, for a statement that signals by itself. */
export const notify = (key: string): string => `pg_notify('${SIGNAL_CHANNEL}', ${key})`;

/**
 * Wakes whoever watches a key, in any process. A signal carries no data: the watcher reads the rows.
 * That makes a lost connection harmless, since every watcher is woken once it is back.
 */
@Injectable()
export class Signals implements OnModuleInit, OnApplicationShutdown {
  private readonly logger = new Logger(Signals.name);
  private readonly watchers = new Map<string, Set<() => void>>();
  private readonly closing = new AbortController();
  private client?: pg.Client;
  isListening = false;

  constructor(private readonly database: Database) {}

  /** Delivered when the surrounding transaction commits. */
  async send(sql: Sql, key: string): Promise<void> {
    await sql.execute(`select ${notify(':key')}`, { key });
  }

  /** Wakes only this process's watchers. It is for news that they would otherwise hear a moment later. */
  wake(key: string): void {
    this.watchers.get(key)?.forEach((wake) => wake());
  }

  /** Returns the function that stops watching. */
  watch(key: string, wake: () => void): () => void {
    const watchers = this.watchers.get(key) ?? new Set();
    this.watchers.set(key, watchers.add(wake));
    return () => {
      if (watchers.delete(wake) && watchers.size === 0) this.watchers.delete(key);
    };
  }

  /** Yields at once, and then after each signal. Signals that arrive between two reads count as one. */
  async *changes(keys: string[], signal?: AbortSignal): AsyncGenerator<void> {
    let changed = true;
    let resume = (): void => undefined;
    const wake = (): void => {
      changed = true;
      resume();
    };
    const stops = keys.map((key) => this.watch(key, wake));
    signal?.addEventListener('abort', wake);
    try {
      for (;;) {
        if (!changed) await new Promise<void>((resolve) => (resume = resolve));
        signal?.throwIfAborted();
        this.closing.signal.throwIfAborted();
        changed = false;
        yield;
      }
    } finally {
      signal?.removeEventListener('abort', wake);
      for (const stop of stops) stop();
    }
  }

  /** Reads now and after each signal, until the read gives something. */
  async until<T>(key: string, read: () => Promise<T | null>, signal?: AbortSignal): Promise<T> {
    for await (const _ of this.changes([key], signal)) {
      const found = await read();
      if (found) return found;
    }
    throw new Error('unreachable');
  }

  async onModuleInit(): Promise<void> {
    await this.listen();
  }

  async onApplicationShutdown(): Promise<void> {
    this.closing.abort(new Error('The server is stopping.'));
    this.wakeAll();
    await this.client?.end();
  }

  private async listen(): Promise<void> {
    const client = new pg.Client({
      connectionString: this.database.url,
      application_name: 'pawl-signals',
      ...NOTICE_DEAD_PEERS,
    });
    this.client = client;
    client.on('error', (error) => this.logger.warn(`Lost the LISTEN connection: ${error.message}`));
    // PostgreSQL merges a transaction's equal signals. A sender that wants each one counted adds a line to the key.
    client.on('notification', ({ payload = '' }) => this.wake(payload.replace(/\n.*/, '')));
    await client.connect();
    await client.query(`listen ${SIGNAL_CHANNEL}`);
    this.isListening = true;
    client.once('end', () => void this.reconnect());
  }

  private async reconnect(): Promise<void> {
    this.isListening = false;
    while (!this.closing.signal.aborted) {
      try {
        await this.listen();
        return this.wakeAll();
      } catch (error) {
        this.logger.debug(`Cannot listen yet: ${messageOf(error)}`);
        await delay(RECONNECT_MS);
      }
    }
  }

  private wakeAll(): void {
    for (const key of [...this.watchers.keys()]) this.wake(key);
  }
}
