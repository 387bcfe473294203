import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { ExecutionArgs } from 'graphql';
import { fieldExtensionsEstimator, getComplexity, type ComplexityEstimator } from 'graphql-query-complexity';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import {
  ACCESS_ENDED,
  ApiKeysService,
  ReceiptsService,
  SessionsService,
  type Caller,
  type Claim,
} from '../access/index.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, Signals } from '../platform/database/index.js';
import { RequestError } from '../platform/index.js';
import { ApiSettings } from './api.settings.js';
import { credentialsOf, type Credentials } from './credentials.js';

/** No signal says that a session has expired. */
const RECHECK_MS = 60_000;
/** Introspection is not paged, and repeats what it asks for about this many types. */
const TYPES_PER_INTROSPECTION = 150;

/** A field costs one. A paged list costs its page size times what is asked of each item. */
const byPageSize: ComplexityEstimator = ({ field, args, childComplexity }) => {
  if (field.name === '__schema' || field.name === '__type') return childComplexity * TYPES_PER_INTROSPECTION;
  const isPaged = field.args.some(({ name }) => name === 'first');
  const size = Math.min(Math.max(Number(args.first ?? DEFAULT_PAGE_SIZE), 1), MAX_PAGE_SIZE);
  return 1 + childComplexity * (isPaged ? size : 1);
};

/** What every operation passes first, over HTTP and over WebSocket. */
@Injectable()
export class Gate {
  private readonly limiter: RateLimiterMemory | null;

  constructor(
    private readonly keys: ApiKeysService,
    private readonly sessions: SessionsService,
    private readonly receipts: ReceiptsService,
    private readonly signals: Signals,
    private readonly settings: ApiSettings,
  ) {
    this.limiter =
      settings.rateLimit > 0 ? new RateLimiterMemory({ points: settings.rateLimit, duration: 60 }) : null;
  }

  async admit(credentials: Credentials): Promise<Caller> {
    const caller = await this.authenticate(credentials);
    await this.count(caller.actor, 'key');
    return caller;
  }

  /** Counts a request against the rate limit of whoever has this name. */
  async count(name: string, kind: string): Promise<void> {
    await this.limiter?.consume(name).catch(({ msBeforeNext }: RateLimiterRes) => {
      throw new RequestError(
        'RATE_LIMITED',
        `This ${kind} is over its limit of ${this.settings.rateLimit} requests a minute. Try again in ${Math.ceil(msBeforeNext / 1000)} s.`,
      );
    });
  }

  /** Calls `ended` once `holds` throws a `RequestError`. Returns the function that stops watching. */
  watch(holds: () => Promise<unknown>, ended: () => void): () => void {
    // A check that fails for another reason, such as a lost database, is made again later.
    const check = (): void =>
      void holds().catch((error: unknown) => error instanceof RequestError && ended());
    const timer = setInterval(check, RECHECK_MS).unref();
    const unwatch = this.signals.watch(ACCESS_ENDED, check);
    return () => {
      clearInterval(timer);
      unwatch();
    };
  }

  assertAffordable({ schema, document, variableValues, operationName }: ExecutionArgs): void {
    let cost: number;
    try {
      cost = getComplexity({
        schema,
        query: document,
        variables: variableValues ?? {},
        operationName: operationName ?? undefined,
        estimators: [fieldExtensionsEstimator(), byPageSize],
      });
    } catch (error) {
      // Bad variables are the executor's to report, and it runs nothing with them.
      if (error instanceof Error && error.message.startsWith('Variable ')) return;
      throw new RequestError('LIMIT_EXCEEDED', 'This request has too many fields to be costed. Split it.');
    }
    if (cost <= this.settings.maxCost) return;
    throw new RequestError(
      'LIMIT_EXCEEDED',
      `This request costs ${cost}, over the limit of ${this.settings.maxCost}. Ask for smaller pages.`,
    );
  }

  /** Idempotency keys belong to the API key, so a retry is still one after its sender has signed in again. */
  async claim<Answer>(
    headers: IncomingHttpHeaders,
    idempotencyKey: string,
    request: object,
  ): Promise<Claim<Answer>> {
    const credentials = credentialsOf(headers);
    const apiKey =
      credentials.session === undefined ? credentials.key : await this.sessions.keyOf(credentials.session);
    return this.receipts.claim(apiKey as string, idempotencyKey, request);
  }

  authenticate(credentials: Credentials): Promise<Caller> {
    return credentials.session === undefined
      ? this.keys.authenticate(credentials.key)
      : this.sessions.authenticate(credentials.session);
  }
}
