import type { Pricing, Provider, RemoteProvider, Template } from '../graph/graph.js';
import { withImpliedPrices } from '../graph/prices.js';
import { Severity } from './risk.js';
import { anyChange, entries, fields, finding, optional, type Rule } from './rules.js';
import { passHeaders } from './tool-rules.js';

const { LOW, HIGH } = Severity;

const endpoint = anyChange(HIGH, 'endpoint');

/** A lower price lets the same budget buy more. */
const price: Rule<number | undefined> = (before = 0, after = 0) => {
  if (before === after) return [];
  const isLower = after < before;
  return [finding(isLower ? HIGH : LOW, 'budget', isLower ? 'is lowered' : 'is raised', before, after)];
};
/** For a number that takes the place of the published one, which may be higher or lower. */
const ownPrice = optional<number>('budget', HIGH, HIGH, price);

const prices = fields<Pricing>({
  inputUsdPerMillion: price,
  outputUsdPerMillion: price,
  cachedInputUsdPerMillion: price,
  cacheWriteUsdPerMillion: price,
  cacheWrite1hUsdPerMillion: price,
  audioInputUsdPerMillion: price,
  audioOutputUsdPerMillion: price,
  fastMultiplier: ownPrice,
  usdPerImage: price,
  usdPerMinute: price,
  usdPerMillionCharacters: price,
});

const remoteProvider = fields<RemoteProvider>({
  type: endpoint,
  baseUrl: endpoint,
  alias: endpoint,
  apiKeyFrom: endpoint,
  passHeaders,
  headers: (before = {}, after = {}) => entries<Template>(endpoint)(before, after),
  pricing: entries(
    optional<Pricing>('budget', HIGH, HIGH, (before, after) =>
      prices(withImpliedPrices(before), withImpliedPrices(after)),
    ),
  ),
  usdPerUse: (before = {}, after = {}) => entries(ownPrice)(before, after),
});

const changedProvider: Rule<Provider> = (before, after) =>
  before.type === 'mock' || after.type === 'mock' ? endpoint(before, after) : remoteProvider(before, after);

/** A new mock provider reaches nothing. */
export const providerRule: Rule<Provider | undefined> = (before, after) =>
  optional('endpoint', after?.type === 'mock' ? LOW : HIGH, LOW, changedProvider)(before, after);
