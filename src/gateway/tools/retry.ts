import { setTimeout as delay } from 'node:timers/promises';
import { HttpError, type HttpResponse } from '../../platform/http/index.js';
import { withAbort } from '../../platform/index.js';
import type { Tool } from '../../projects/index.js';
import { callError } from '../call.js';
import type { Exchange } from '../exchange.js';

const FIRST_PAUSE_MS = 250;
const MAX_PAUSE_MS = 60_000;

type Head = HttpResponse<unknown>;

export interface RetryTerms<Reply extends Head = Head> extends Pick<Tool, 'retry'> {
  idempotent: boolean;
  /** Of each try. Without it, a try has the rest of the run's time. */
  timeoutSeconds?: number;
  /** Whether an answer with a status of 2xx is a failure all the same. */
  failedInDisguise?(answer: Reply): boolean;
}

export const mayPass = (status: number): boolean =>
  status === 408 || status === 429 || (status >= 500 && status !== 501);

/** What is not idempotent is tried again only when it cannot have arrived. */
export async function withRetries<Reply extends Head>(
  terms: RetryTerms<Reply>,
  exchange: Exchange,
  send: (exchange: Exchange) => Promise<Reply>,
): Promise<Reply> {
  for (let tries = 1; ; tries++) {
    const outcome = await tryOnce(terms, exchange, send);
    const pauseMs = pauseAfter(outcome, tries, terms);
    if (pauseMs !== null) {
      await delay(pauseMs, undefined, { signal: exchange.signal });
      await exchange.confirm();
    } else if (!(outcome instanceof HttpError)) {
      return outcome;
    } else if (outcome.code === 'CONNECTION_LOST' && !terms.idempotent) {
      throw callError(
        'OUTCOME_UNKNOWN',
        `${outcome.message} It may have taken effect, so it was not sent again.`,
      );
    } else {
      throw outcome;
    }
  }
}

/** Null when there is to be no further try. */
export function pauseAfter<Reply extends Head>(
  outcome: Reply | HttpError,
  tries: number,
  terms: RetryTerms<Reply>,
): number | null {
  const { retry, idempotent } = terms;
  if (tries >= retry.maxAttempts) return null;
  const backoffMs = Math.min(
    MAX_PAUSE_MS,
    FIRST_PAUSE_MS * (retry.backoff === 'fixed' ? 1 : 2 ** (tries - 1)),
  );
  if (outcome instanceof HttpError) {
    return outcome.code === 'UNREACHABLE' || (idempotent && outcome.code === 'CONNECTION_LOST')
      ? backoffMs
      : null;
  }
  const failed = outcome.status < 300 ? terms.failedInDisguise?.(outcome) : mayPass(outcome.status);
  if (!idempotent || !failed) return null;
  const asked = outcome.headers['retry-after'] ?? '';
  const askedMs = /^\d+(\.\d+)?$/.test(asked) ? Number(asked) * 1000 : Date.parse(asked) - Date.now();
  if (Number.isNaN(askedMs)) return backoffMs;
  // Coming back sooner than it asks would be rude, so the agent gets the answer and can decide.
  return askedMs > MAX_PAUSE_MS ? null : Math.max(0, askedMs);
}

function tryOnce<Reply extends Head>(
  { timeoutSeconds }: RetryTerms<Reply>,
  exchange: Exchange,
  send: (exchange: Exchange) => Promise<Reply>,
): Promise<Reply | HttpError> {
  return withAbort(exchange.signal, async (controller) => {
    const message = `The tool gave no answer in ${timeoutSeconds} s (PAWL_TOOL_TIMEOUT_SECONDS).`;
    const cut = (): void => controller.abort(new HttpError('CONNECTION_LOST', message));
    let endsAt = performance.now() + (timeoutSeconds ?? 0) * 1000;
    let timer = timeoutSeconds ? setTimeout(cut, timeoutSeconds * 1000) : undefined;
    const offTheClock = <T>(wait: Promise<T>): Promise<T> => {
      const leftMs = Math.max(0, endsAt - performance.now());
      clearTimeout(timer);
      return wait.finally(() => {
        endsAt = performance.now() + leftMs;
        clearTimeout(timer);
        timer &&= setTimeout(cut, leftMs);
      });
    };
    try {
      return await send({
        ...exchange,
        signal: controller.signal,
        offTheClock,
        noteProgress: () => timer?.refresh(),
      });
    } catch (error) {
      if (error instanceof HttpError) return error;
      throw error;
    } finally {
      clearTimeout(timer);
      timer = undefined;
    }
  });
}
