import { calcPrice, type PriceOptions, type Usage } from '@pydantic/genai-prices';
import type { Pricing } from './graph.js';
import type { Model } from './models.js';
import { textOf } from './templates.js';

export const MOCK_TURN_USD = 0.02;

/** How a call was served, where that changes its price. */
export interface Service {
  /** OpenAI's `service_tier`, or `fast` for Anthropic's `speed`. */
  tier?: string;
  /** Anthropic's `inference_geo`. */
  region?: string;
}

/** The cost of one call in US dollars. `input_tokens` includes the cached ones, as `extractUsage` counts. */
export type Price = (usage: Usage, service?: Service) => number;

// The published list has none of these three.
const FAST_MULTIPLIER = 2;
const DEARER_FAST = { models: /opus-4[.-][67]/, multiplier: 6 };
const US_ONLY_MULTIPLIER = 1.1;

const FAST_TIERS = ['priority', 'fast'];
const SAMPLE: Usage = { input_tokens: 1000, output_tokens: 1000 };

/** From the provider's `pricing`, or else from the published list. Null when neither knows the model. */
export function priceOf({ provider, id }: Model): Price | null {
  if (provider.type === 'mock') return () => MOCK_TURN_USD;
  const stated = provider.pricing[id];
  const seller = [{ providerApiUrl: textOf(provider.baseUrl) }, { providerId: provider.type }].find(
    (options) => calcPrice({}, id, options),
  );
  if (!stated && !seller) return null;
  return (usage, { tier = 'default', region } = {}) => {
    const isFast = FAST_TIERS.includes(tier);
    const listed = isFast ? listedMultiplier(id, seller, tier) : null;
    const usual = DEARER_FAST.models.test(id) ? DEARER_FAST.multiplier : FAST_MULTIPLIER;
    const cost = stated
      ? statedCost(stated, usage) * (isFast ? (stated.fastMultiplier ?? listed ?? usual) : 1)
      : listedCost(id, seller, usage, tier) * (isFast && listed === null ? usual : 1);
    return region === 'us' ? cost * US_ONLY_MULTIPLIER : cost;
  };
}

function listedCost(id: string, seller: PriceOptions | undefined, usage: Usage, tier: string): number {
  return (
    (seller && calcPrice(usage, id, { ...seller, priceContext: { service_tier: tier } })?.total_price) ?? 0
  );
}

/** Null when the list has no price of its own for the tier. */
function listedMultiplier(id: string, seller: PriceOptions | undefined, tier: string): number | null {
  const multiplier = listedCost(id, seller, SAMPLE, tier) / listedCost(id, seller, SAMPLE, 'default');
  return multiplier > 1 ? multiplier : null;
}

/** Where a price for writing to the cache is left out, it is what the vendors that charge for it ask. */
export function withCachePrices(pricing: Pricing): Pricing & Required<Omit<Pricing, 'fastMultiplier'>> {
  const input = pricing.inputUsdPerMillion;
  return {
    cachedInputUsdPerMillion: input,
    cacheWriteUsdPerMillion: input * 1.25,
    cacheWrite1hUsdPerMillion: input * 2,
    ...pricing,
  };
}

function statedCost(pricing: Pricing, usage: Usage): number {
  const prices = withCachePrices(pricing);
  const { input_tokens: input = 0, output_tokens: output = 0, cache_read_tokens: read = 0 } = usage;
  const { cache_write_tokens: written = 0, cache_write_1h_tokens: writtenForLong = 0 } = usage;
  const microUsd =
    Math.max(0, input - read - written) * prices.inputUsdPerMillion +
    read * prices.cachedInputUsdPerMillion +
    Math.max(0, written - writtenForLong) * prices.cacheWriteUsdPerMillion +
    writtenForLong * prices.cacheWrite1hUsdPerMillion +
    output * prices.outputUsdPerMillion;
  return microUsd / 1e6;
}
