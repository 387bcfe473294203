import type { Usage } from '@pydantic/genai-prices';
import type { Json, JsonObject } from '../../../platform/index.js';
import { priceOf, valueAt, type Model, type Price, type Service } from '../../../projects/index.js';
import type { ModelRequest } from '../../call.js';
import type { Bill } from '../../exchange.js';
import type { ModelPermit } from '../../policy/permit.js';
import { boundedMedia, isMedia, reportedMedia } from './media-usage.js';
import { usageKeyOf, type Outcome } from './outcome.js';
import { furtherRequests, outputTokensAllowed, reportedTokens, tokensIn } from './token-usage.js';
import { countUses, priceOfUse } from './vendor-uses.js';

const UNANSWERED: Outcome = { answer: null, writtenBytes: 0, isCut: true };
const MAX_ID_LENGTH = 200;

const prices = new WeakMap<Model['provider'], Map<string, Price | null>>();

/** What a call may well cost, for holding room in a budget while it is out. */
export function forecastUsd(permit: ModelPermit, request: ModelRequest): number {
  if (permit.endpoint.meter === 'free') return 0;
  return usdOf(permit, request, estimateOf(permit, request, outputTokensAllowed(request.args)));
}

/** What a request that has not been sent would cost with this usage. */
export function usdOf(permit: ModelPermit, request: ModelRequest, usage: Usage): number {
  const tokensUsd = costOf(permit.model, usage, serviceOf(permit, request.args, null));
  return usesOf(permit, UNANSWERED).reduce((sum, { usd }) => sum + usd, tokensUsd);
}

/** By the usage that the answer reports. Without one the call is not free: the request's size stands in. */
export function billOf(permit: ModelPermit, request: ModelRequest, outcome: Outcome): Bill {
  const { endpoint } = permit;
  const { answer, writtenBytes } = outcome;
  if (endpoint.meter === 'free') return { costUsd: 0 };
  const estimate = (): Usage => estimateOf(permit, request, tokensIn(writtenBytes));
  const reported = isMedia(endpoint.meter)
    ? reportedMedia(endpoint.meter, estimate(), answer)
    : reportedTokens(endpoint, outcome);
  // Each part is a request of its own at the vendor, and a long prompt has other prices than two short ones.
  const parts = [reported ?? estimate(), ...furtherRequests(endpoint, answer)];
  const uses = usesOf(permit, outcome);
  const usage: Usage = Object.fromEntries(uses.map(({ tool, count }) => [`${tool}_uses`, count]));
  for (const [name, count = 0] of parts.flatMap((part) => Object.entries(part)))
    usage[name] = (usage[name] ?? 0) + count;
  const [model, service] = [modelBehind(permit.model, answer), serviceOf(permit, request.args, answer)];
  const costs = [...parts.map((part) => costOf(model, part, service)), ...uses.map(({ usd }) => usd)];
  return { usage, costUsd: costs.reduce((sum, usd) => sum + usd), ...(!reported && { estimated: true }) };
}

function estimateOf({ endpoint: { meter } }: ModelPermit, request: ModelRequest, output: number): Usage {
  if (isMedia(meter)) return boundedMedia(meter, request);
  const bytes = request.written?.body.length ?? JSON.stringify(request.args).length;
  return { input_tokens: tokensIn(bytes), output_tokens: meter === 'text' ? output : 0 };
}

function usesOf(permit: ModelPermit, outcome: Outcome): { tool: string; count: number; usd: number }[] {
  return permit.powers.map((power) => {
    const count = countUses(permit, power.tool, outcome);
    return { tool: power.tool, count, usd: count * (priceOfUse(permit.model, power) ?? 0) };
  });
}

/** Finding a model in the published list is slow, and a snapshot's providers never change. */
function knownPrice(model: Model): Price | null {
  const known = prices.get(model.provider) ?? new Map<string, Price | null>();
  prices.set(model.provider, known);
  if (!known.has(model.id)) known.set(model.id, priceOf(model));
  return known.get(model.id) ?? null;
}

function costOf(model: Model, usage: Usage, service: Service): number {
  const price = knownPrice(model);
  try {
    return price?.(usage, service) ?? 0;
  } catch {
    // The list refuses details that do not add up. The totals were billed all the same.
    return price?.({ input_tokens: usage.input_tokens, output_tokens: usage.output_tokens }, service) ?? 0;
  }
}

/** An Azure deployment may be named anything. Its answer says which model it runs. */
function modelBehind(model: Model, answer: Json): Model {
  const { provider } = model;
  const id = valueAt(answer, ['model']);
  if (provider.type !== 'azure' || provider.pricing[model.id]) return model;
  return typeof id === 'string' && id.length <= MAX_ID_LENGTH && knownPrice({ provider, id })
    ? { provider, id }
    : model;
}

/** A vendor may serve a call more slowly than was asked, or faster by a setting of the account. Its word counts. */
function serviceOf({ endpoint }: ModelPermit, request: JsonObject, answer: Json): Service {
  const read = (name: string): string | undefined =>
    [valueAt(answer, [name]), valueAt(answer, [usageKeyOf(endpoint), name]), request[name]].find(
      (each) => typeof each === 'string',
    );
  // Anthropic's own `service_tier` is capacity that is paid for ahead, and adds nothing to a token's price.
  return endpoint.api === 'anthropic'
    ? { tier: read('speed'), region: read('inference_geo') }
    : { tier: (read('serviceTier') ?? read('service_tier'))?.toLowerCase() };
}
