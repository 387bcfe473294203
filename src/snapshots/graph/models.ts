import { calcPrice, type Usage } from '@pydantic/genai-prices';
import type { AgentSpec, Pricing, ProjectGraph, Provider } from './graph.js';
import { textOf } from './templates.js';

export const MOCK_TURN_USD = 0.02;

export interface Model {
  provider: Provider;
  /** What the provider calls it. It may hold further slashes. */
  id: string;
}

/** The cost of one call in US dollars. `input_tokens` includes the cached ones, as `extractUsage` counts. */
export type Price = (usage: Usage) => number;

/** Null when the name's namespace is no provider of the graph. */
export function modelOf({ providers }: Pick<ProjectGraph, 'providers'>, name: string): Model | null {
  const [namespace = '', ...id] = name.split('/');
  const provider = providers[namespace];
  return provider ? { provider, id: id.join('/') } : null;
}

/** The names of all the models that an agent may call. */
export function modelsOf({ model, models }: AgentSpec): string[] {
  return model === undefined ? models : [...new Set([model, ...models])];
}

/** From the provider's `pricing`, or else from the published list. Null when neither knows the model. */
export function priceOf({ provider, id }: Model): Price | null {
  if (provider.type === 'mock') return () => MOCK_TURN_USD;
  const stated = provider.pricing[id];
  if (stated) return (usage) => statedCost(stated, usage);
  const seller = [{ providerApiUrl: textOf(provider.baseUrl) }, { providerId: provider.type }].find(
    (options) => calcPrice({}, id, options),
  );
  return seller ? (usage) => calcPrice(usage, id, seller)?.total_price ?? 0 : null;
}

function statedCost(pricing: Pricing, usage: Usage): number {
  const { inputUsdPerMillion, outputUsdPerMillion, cachedInputUsdPerMillion = inputUsdPerMillion } = pricing;
  const { input_tokens: input = 0, output_tokens: output = 0, cache_read_tokens: cached = 0 } = usage;
  const fresh = Math.max(0, input - cached);
  return (
    (fresh * inputUsdPerMillion + cached * cachedInputUsdPerMillion + output * outputUsdPerMillion) / 1e6
  );
}
