import { extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import type { Json, JsonObject } from '../../platform/index.js';
import { priceOf, type Model, type Price } from '../../snapshots/index.js';
import type { Bill } from '../exchange.js';
import type { ModelPermit } from '../policy/evaluate.js';

const BYTES_PER_TOKEN = 4;
const USUAL_OUTPUT_TOKENS = 4096;

const prices = new WeakMap<Model['provider'], Map<string, Price | null>>();

/** Finding a model in the published list is slow, and a snapshot's providers never change. */
function costOf(model: Model, usage: Usage): number {
  const known = prices.get(model.provider) ?? new Map<string, Price | null>();
  prices.set(model.provider, known);
  if (!known.has(model.id)) known.set(model.id, priceOf(model));
  return known.get(model.id)?.(usage) ?? 0;
}

const tokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

/** What a call may well cost, for holding room in a budget while it is out. */
export function forecastUsd({ model, endpoint }: ModelPermit, body: JsonObject): number {
  const asked = body.max_completion_tokens ?? body.max_output_tokens ?? body.max_tokens;
  const each = isCount(asked) ? asked : USUAL_OUTPUT_TOKENS;
  const output = endpoint.name === 'embeddings' ? 0 : each * (isCount(body.n) ? body.n : 1);
  return costOf(model, { input_tokens: tokensIn(JSON.stringify(body).length), output_tokens: output });
}

/** By the usage that the provider reported. Without one the call is not free: the text's size stands in. */
export function billOf(
  { model, endpoint }: ModelPermit,
  reported: Json | undefined,
  bytes: { sent: number; received: number },
): Bill {
  try {
    const provider = findProvider({ providerId: endpoint.vendor });
    const usage =
      provider && extractUsage(provider, { model: model.id, usage: reported }, endpoint.flavor).usage;
    if (usage && Object.values(usage).every(isCount)) return { usage, costUsd: costOf(model, usage) };
  } catch {
    // The report is missing, or its counts do not add up.
  }
  const output = endpoint.name === 'embeddings' ? 0 : tokensIn(bytes.received);
  const usage = { input_tokens: tokensIn(bytes.sent), output_tokens: output };
  return { usage, costUsd: costOf(model, usage), estimated: true };
}

function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
}
