import { extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import type { Json, JsonObject } from '../../platform/index.js';
import { priceOf, valueAt, type Model, type Price, type Service } from '../../projects/index.js';
import type { Bill } from '../exchange.js';
import type { ModelPermit } from '../policy/permit.js';

const BYTES_PER_TOKEN = 4;
const USUAL_OUTPUT_TOKENS = 4096;
/** The kinds of Anthropic's `iterations` that the totals beside them include. */
const IN_THE_TOTALS: unknown[] = ['message', 'fallback_message'];

const prices = new WeakMap<Model['provider'], Map<string, Price | null>>();

/** Finding a model in the published list is slow, and a snapshot's providers never change. */
function costOf(model: Model, usage: Usage, service: Service): number {
  const known = prices.get(model.provider) ?? new Map<string, Price | null>();
  prices.set(model.provider, known);
  if (!known.has(model.id)) known.set(model.id, priceOf(model));
  const price = known.get(model.id);
  try {
    return price?.(usage, service) ?? 0;
  } catch {
    // The list refuses details that do not add up. The totals were billed all the same.
    return price?.({ input_tokens: usage.input_tokens, output_tokens: usage.output_tokens }, service) ?? 0;
  }
}

const tokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

/** What a call may well cost, for holding room in a budget while it is out. */
export function forecastUsd(permit: ModelPermit, body: JsonObject): number {
  const asked = body.max_completion_tokens ?? body.max_output_tokens ?? body.max_tokens;
  const each = isCount(asked) ? asked : USUAL_OUTPUT_TOKENS;
  const output = permit.endpoint.name === 'embeddings' ? 0 : each * (isCount(body.n) ? body.n : 1);
  const usage = { input_tokens: tokensIn(JSON.stringify(body).length), output_tokens: output };
  return costOf(permit.model, usage, serviceOf(permit, body, null));
}

/** By the usage that the answer reports. Without one the call is not free: the text's size stands in. */
export function billOf(
  permit: ModelPermit,
  request: JsonObject,
  answer: Json,
  bytes: { sent: number; received: number },
): Bill {
  const service = serviceOf(permit, request, answer);
  const report = valueAt(answer, ['usage']) ?? null;
  const reported = countsIn(permit, report);
  const output = permit.endpoint.name === 'embeddings' ? 0 : tokensIn(bytes.received);
  // Each part is a request of its own at the vendor, and a long prompt has other prices than two short ones.
  const parts: Usage[] = [
    reported ?? { input_tokens: tokensIn(bytes.sent), output_tokens: output },
    ...[valueAt(report, ['iterations']) ?? []]
      .flat()
      .filter((iteration) => !IN_THE_TOTALS.includes(valueAt(iteration, ['type'])))
      .map((iteration) => countsIn(permit, iteration))
      .filter((counts) => counts !== null),
  ];
  const usage: Usage = {};
  for (const [name, count = 0] of parts.flatMap((part) => Object.entries(part)))
    usage[name] = (usage[name] ?? 0) + count;
  const costUsd = parts.reduce((sum, part) => sum + costOf(permit.model, part, service), 0);
  return { usage, costUsd, ...(!reported && { estimated: true }) };
}

/** A vendor may serve a call more slowly than was asked, or faster by a setting of the account. Its word counts. */
function serviceOf({ endpoint }: ModelPermit, request: JsonObject, answer: Json): Service {
  const read = (name: string): string | undefined =>
    [valueAt(answer, [name]), valueAt(answer, ['usage', name]), request[name]].find(
      (each) => typeof each === 'string',
    );
  // Anthropic's own `service_tier` is capacity that is paid for ahead, and adds nothing to a token's price.
  return endpoint.vendor === 'anthropic'
    ? { tier: read('speed'), region: read('inference_geo') }
    : { tier: read('service_tier') };
}

/** Null when the report is missing, or is not made of counts. */
function countsIn({ model, endpoint }: ModelPermit, report: Json): Usage | null {
  const total = valueAt(report, ['total_tokens']);
  // Gemini leaves this count out when thinking took all of the output.
  const filled = isCount(total) ? { completion_tokens: 0, ...(report as JsonObject) } : report;
  try {
    const provider = findProvider({ providerId: endpoint.vendor });
    const usage =
      provider && extractUsage(provider, { model: model.id, usage: filled }, endpoint.flavor).usage;
    if (!usage || !Object.values(usage).every(isCount)) return null;
    return endpoint.name === 'embeddings' ? usage : withHiddenOutput(usage, isCount(total) ? total : 0);
  } catch {
    return null;
  }
}

/** OpenAI counts reasoning as output. xAI counts it beside the output, and Gemini only in the total. */
function withHiddenOutput(usage: Usage, total: number): Usage {
  const { input_tokens: input = 0, output_tokens: shown = 0, output_reasoning_tokens: reasoning = 0 } = usage;
  return { ...usage, output_tokens: Math.max(reasoning > shown ? shown + reasoning : shown, total - input) };
}

function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
}
