import { calcPrice, type PriceOptions, type Usage } from '@pydantic/genai-prices';
import type { Pricing, RemoteProvider, VendorTool } from './graph.js';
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

/**
 * The cost of one call in US dollars. `input_tokens` includes the cached ones, as `extractUsage` counts. Beside
 * the list's units, a usage may have `images` and `characters`, which only a stated price knows.
 */
export type Price = (usage: Usage, service?: Service) => number;

// The published list has none of these.
const FAST_MULTIPLIER = 2;
const DEARER_FAST = { models: /opus-4[.-][67]/, multiplier: 6 };
const US_ONLY_MULTIPLIER = 1.1;
const AUDIO_USD_PER_MILLION = [
  { models: /gpt-4o-audio-preview-2024-10-01/, input: 100, output: 200 },
  { models: /gpt-4o-audio/, input: 40, output: 80 },
  { models: /gpt-4o-mini-audio/, input: 10, output: 20 },
];

const PAID_IN_TOKENS: VendorTool[] = ['web_fetch', 'tool_search', 'links'];
const LISTED_USES: Partial<Record<VendorTool, string>> = {
  web_search: 'web_searches',
  file_search: 'storage_searches',
};

const FAST_TIERS = ['priority', 'fast'];
const SAMPLE: Usage = { input_tokens: 1000, output_tokens: 1000 };

/** From the provider's `pricing`, or else from the published list. Null when neither knows the model. */
export function priceOf({ provider, id }: Model): Price | null {
  if (provider.type === 'mock') return () => MOCK_TURN_USD;
  const stated = provider.pricing[id];
  const seller = sellerOf(provider, id);
  if (!stated && !seller) return null;
  return (usage, { tier = 'default', region } = {}) => {
    const isFast = FAST_TIERS.includes(tier);
    const listed = isFast ? listedMultiplier(id, seller, tier) : null;
    const usual = DEARER_FAST.models.test(id) ? DEARER_FAST.multiplier : FAST_MULTIPLIER;
    const cost = stated
      ? statedCost(stated, usage) * (isFast ? (stated.fastMultiplier ?? listed ?? usual) : 1)
      : (listedCost(id, seller, usage, tier) + unlistedAudioCost(id, seller, usage)) *
        (isFast && listed === null ? usual : 1);
    return region === 'us' ? cost * US_ONLY_MULTIPLIER : cost;
  };
}

/** What one use of a vendor's tool adds to the tokens, by the published list. Null when it does not say. */
export function listedPriceOfUse({ provider, id }: Model, tool: VendorTool): number | null {
  if (provider.type === 'mock' || PAID_IN_TOKENS.includes(tool)) return 0;
  if (provider.type === 'gemini' && (tool === 'code_execution' || tool === 'file_search')) return 0;
  const unit = LISTED_USES[tool];
  return (unit && listedCost(id, sellerOf(provider, id), { [unit]: 1 }, 'default')) || null;
}

function sellerOf({ type, baseUrl }: RemoteProvider, id: string): PriceOptions | undefined {
  return [{ providerApiUrl: textOf(baseUrl) }, { providerId: type === 'gemini' ? 'google' : type }].find(
    (options) => calcPrice({}, id, options),
  );
}

function listedCost(id: string, seller: PriceOptions | undefined, given: Usage, tier: string): number {
  const { images: _, characters: __, ...usage } = given;
  return (
    (seller && calcPrice(usage, id, { ...seller, priceContext: { service_tier: tier } })?.total_price) ?? 0
  );
}

/** What audio costs beyond the list's count, where that takes it for text. */
function unlistedAudioCost(id: string, seller: PriceOptions | undefined, usage: Usage): number {
  const rates = AUDIO_USD_PER_MILLION.find(({ models }) => models.test(id));
  if (!rates) return 0;
  const { input_audio_tokens: heard = 0, output_audio_tokens: spoken = 0 } = usage;
  const audio = {
    input_tokens: heard,
    input_audio_tokens: heard,
    output_tokens: spoken,
    output_audio_tokens: spoken,
  };
  return Math.max(
    0,
    (heard * rates.input + spoken * rates.output) / 1e6 - listedCost(id, seller, audio, 'default'),
  );
}

/** Null when the list has no price of its own for the tier. */
function listedMultiplier(id: string, seller: PriceOptions | undefined, tier: string): number | null {
  const multiplier = listedCost(id, seller, SAMPLE, tier) / listedCost(id, seller, SAMPLE, 'default');
  return multiplier > 1 ? multiplier : null;
}

type ImpliedPrice = Extract<keyof Pricing, `${'cache' | 'audio'}${string}`>;

/** A price that is left out is that of text, but for writing to the cache: that is what the vendors that charge for it ask. */
export function withImpliedPrices(pricing: Pricing): Pricing & Required<Pick<Pricing, ImpliedPrice>> {
  const input = pricing.inputUsdPerMillion;
  return {
    cachedInputUsdPerMillion: input,
    cacheWriteUsdPerMillion: input * 1.25,
    cacheWrite1hUsdPerMillion: input * 2,
    audioInputUsdPerMillion: input,
    audioOutputUsdPerMillion: pricing.outputUsdPerMillion,
    ...pricing,
  };
}

function statedCost(pricing: Pricing, usage: Usage): number {
  const prices = withImpliedPrices(pricing);
  const { input_tokens: input = 0, output_tokens: output = 0, cache_read_tokens: read = 0 } = usage;
  const { cache_write_tokens: written = 0, cache_write_1h_tokens: writtenForLong = 0 } = usage;
  const { input_audio_tokens: heard = 0, output_audio_tokens: spoken = 0 } = usage;
  const { images = 0, characters = 0, audio_seconds: seconds = 0 } = usage;
  const { usdPerImage = 0, usdPerMinute = 0, usdPerMillionCharacters = 0 } = prices;
  const microUsd =
    Math.max(0, input - read - written) * prices.inputUsdPerMillion +
    read * prices.cachedInputUsdPerMillion +
    Math.max(0, written - writtenForLong) * prices.cacheWriteUsdPerMillion +
    writtenForLong * prices.cacheWrite1hUsdPerMillion +
    output * prices.outputUsdPerMillion +
    heard * (prices.audioInputUsdPerMillion - prices.inputUsdPerMillion) +
    spoken * (prices.audioOutputUsdPerMillion - prices.outputUsdPerMillion) +
    characters * usdPerMillionCharacters;
  return Math.max(0, microUsd) / 1e6 + images * usdPerImage + (seconds / 60) * usdPerMinute;
}
