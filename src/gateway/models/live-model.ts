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
import { ceilingUsd, withOutputLimit } from './cost/ceiling.js';
import { outputTokensAllowed } from './cost/token-usage.js';

interface Means extends Pick<Exchange, 'http' | 'renewToken' | 'maxBytes'> {
  credentials(): Promise<Credentials>;
}

/** A rehearsal's way to real models. A call goes out only while the cap has room for the most that it can cost. */
export function liveModel(purse: Purse, means: Means): LiveModel {
  const line = new Line();
  return async ({ authority, permit, request: asked, relay }, signal) => {
    const refusal = findRefusal(permit);
    if (refusal) return { refusal };
    const request = withOutputLimit(permit, asked);
    const credentials = (await means.credentials()).for(permit);
    const exchange: Exchange = {
      ...means,
      credentials,
      intake: new Intake(line),
      signal,
      idempotencyKey: crypto.randomUUID(),
      confirm: () => Promise.resolve(),
      // An answer that Pawl's own limit may cut short is held back until it is whole.
      relay: request === asked ? relay : undefined,
      bill: {},
    };
    const ask = async (): Promise<Answer> => {
      signal.throwIfAborted();
      return askModel(authority, permit, request, exchange).finally(() => exchange.intake.close());
    };
    const usd = ceilingUsd(permit, request);
    let outcome: PromiseSettledResult<Answer> | undefined;
    await purse.spend(usd, async () => {
      [outcome] = await Promise.allSettled([ask()]);
      const { costUsd = 0, estimated } = exchange.bill;
      // The vendor may have gone on to the end of an answer that was not heard out.
      return estimated || (outcome.status === 'rejected' && costUsd > 0) ? Math.max(usd, costUsd) : costUsd;
    });
    if (!outcome) return { refusal: `It may cost $${usd.toFixed(4)}, which the cap has no room for.` };
    const { costUsd = 0, usage } = exchange.bill;
    const limit = outputTokensAllowed(request.args);
    if (request !== asked && (usage?.output_tokens ?? 0) >= limit)
      return {
        refusal: `The model's answer was cut at ${limit} tokens. Give the request a limit of its own.`,
      };
    if (outcome.status === 'fulfilled') return { answer: outcome.value, costUsd };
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
