import { Injectable } from '@nestjs/common';
import type { ExecutionArgs } from 'graphql';
import { fieldExtensionsEstimator, getComplexity, type ComplexityEstimator } from 'graphql-query-complexity';
import { RateLimiterMemory, type RateLimiterRes } from 'rate-limiter-flexible';
import { ApiKeysService, type Caller } from '../access/index.js';
import { DEFAULT_PAGE_SIZE, MAX_PAGE_SIZE, RequestError } from '../platform/index.js';
import { ApiSettings } from './api.settings.js';

/** A field costs one. A paged list costs its page size times what is asked of each item. */
const byPageSize: ComplexityEstimator = ({ field, args, childComplexity }) => {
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
    private readonly settings: ApiSettings,
  ) {
    this.limiter =
      settings.rateLimit > 0 ? new RateLimiterMemory({ points: settings.rateLimit, duration: 60 }) : null;
  }

  async admit(authorization: unknown): Promise<Caller> {
    const key =
      typeof authorization === 'string' ? /^\s*bearer\s+(\S+)\s*$/i.exec(authorization)?.[1] : undefined;
    const caller = await this.keys.authenticate(key);
    await this.limiter?.consume(caller.actor).catch(({ msBeforeNext }: RateLimiterRes) => {
      throw new RequestError(
        'RATE_LIMITED',
        `This key is over its limit of ${this.settings.rateLimit} requests a minute. Try again in ${Math.ceil(msBeforeNext / 1000)} s.`,
      );
    });
    return caller;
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
}
