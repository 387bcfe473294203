import { setTimeout as delay } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import pg from 'pg';
import { NOTICE_DEAD_PEERS } from '../database/keep-alive.js';
import { messageOf } from '../errors.js';

const RETRY_MS = 500;

/**
 * The queue's own connections, so that a busy API cannot starve a heartbeat.
 * graphile-worker does not survive a failure to record a job's end, so its statements wait out an outage here.
 */
export class QueueConnections {
  readonly pool: pg.Pool;
  private readonly logger = new Logger('Queue');
  private readonly inFlight = new Set<Promise<unknown>>();
  private failing = false;

  constructor(
    connectionString: string,
    max: number,
    private readonly giveUp: AbortSignal,
  ) {
    this.pool = new pg.Pool({ connectionString, max, application_name: 'pawl-queue', ...NOTICE_DEAD_PEERS });
    // Whoever next needs the connection meets the failure, and reports it.
    const ignore = (): void => undefined;
    this.pool.on('error', ignore).on('connect', (client) => client.on('error', ignore));
  }

  /**
   * What graphile-worker gets for a pool. It asks with a callback for a connection to listen on, and gets none:
   * each job would wake a worker in every lane. `Workers` wakes the right one.
   */
  get patientPool(): pg.Pool {
    const client = { query: (query: pg.QueryConfig) => this.send(query), release: () => undefined };
    const connect = (): unknown => Promise.resolve(client);
    return { connect } as pg.Pool;
  }

  /** Resolves once the ends of finished jobs are recorded, which graphile-worker does not wait for. */
  async settled(): Promise<void> {
    await new Promise(setImmediate);
    await Promise.all(this.inFlight);
  }

  private send(query: pg.QueryConfig): Promise<unknown> {
    const sending = this.persist(query).finally(() => this.inFlight.delete(sending));
    this.inFlight.add(sending);
    return sending;
  }

  private async persist(query: pg.QueryConfig): Promise<{ rows: unknown[] }> {
    for (;;) {
      try {
        const result = await this.pool.query(query);
        this.failing = false;
        return result;
      } catch (error) {
        if (!this.failing) this.logger.warn(`Waiting for the database: ${messageOf(error)}`);
        this.failing = true;
        // A job that stays locked is taken over by the other workers.
        if (this.giveUp.aborted) return { rows: [] };
        await delay(RETRY_MS);
      }
    }
  }
}
