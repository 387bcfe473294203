import { DomainError } from '../../platform/index.js';
import { priceOf } from '../../projects/index.js';
import { callError, type Answer } from '../call.js';
import type { Exchange } from '../exchange.js';
import type { ModelPermit } from '../policy/permit.js';
import type { Purse } from '../rehearsal/performance.js';
import type { LiveModel } from '../rehearsal/recorded-calls.js';
import type { Credentials } from '../secrets/credentials.js';
import { Intake, Line } from '../tools/intake.js';
import { askModel } from './ask-model.js';
import { forecastUsd } from './cost/bill.js';

interface Means extends Pick<Exchange, 'http' | 'renewToken' | 'maxBytes'> {
  credentials(): Promise<Credentials>;
}

/** A rehearsal's way to real models. A call goes out only while the cap has room for what it may cost. */
export function liveModel(purse: Purse, means: Means): LiveModel {
  const line = new Line();
  return async ({ authority, permit, request, relay }, signal) => {
    const refusal = findRefusal(permit);
    if (refusal) return { refusal };
    const credentials = (await means.credentials()).for(permit);
    const exchange: Exchange = {
      ...means,
      credentials,
      intake: new Intake(line),
      signal,
      idempotencyKey: crypto.randomUUID(),
      confirm: () => Promise.resolve(),
      relay,
      bill: {},
    };
    const ask = async (): Promise<Answer> => {
      signal.throwIfAborted();
      return askModel(authority, permit, request, exchange).finally(() => exchange.intake.close());
    };
    const usd = forecastUsd(permit, request);
    let outcome: PromiseSettledResult<Answer> | undefined;
    await purse.spend(usd, async () => {
      [outcome] = await Promise.allSettled([ask()]);
      return exchange.bill.costUsd ?? 0;
    });
    if (!outcome) return { refusal: `It may cost $${usd.toFixed(4)}, which the cap has no room for.` };
    if (outcome.status === 'fulfilled') return { answer: outcome.value, costUsd: exchange.bill.costUsd ?? 0 };
    signal.throwIfAborted();
    const error: unknown = outcome.reason;
    throw error instanceof DomainError ? callError(error.code, credentials.mask.text(error.message)) : error;
  };
}

function findRefusal({ model, powers }: ModelPermit): string | undefined {
  if (powers.length > 0) return "It uses the vendor's own tools, and a rehearsal calls no tool.";
  if (model.provider.type !== 'mock' && !priceOf(model))
    return `The price of ${model.id} is not known, so no cap can hold it. Give it under the provider's "pricing".`;
  return undefined;
}
