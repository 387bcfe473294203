import { extractUsage, findProvider, type Usage } from '@pydantic/genai-prices';
import type { Json, JsonObject } from '../../../platform/index.js';
import { valueAt } from '../../../projects/index.js';
import type { Endpoint } from '../endpoints.js';
import { usageKeyOf, type Outcome } from './outcome.js';
import { listOf } from '../vendor-powers.js';

const BYTES_PER_TOKEN = 4;
export const USUAL_OUTPUT_TOKENS = 4096;
/** The kinds of Anthropic's `iterations` that the totals beside them include. */
const IN_THE_TOTALS: unknown[] = ['message', 'fallback_message'];

export const tokensIn = (bytes: number): number => Math.ceil(bytes / BYTES_PER_TOKEN);

export function isCount(value: unknown): value is number {
  return Number.isInteger(value) && (value as number) >= 0 && (value as number) < 2 ** 31;
}

/** Gemini takes each name in two spellings. */
const settingIn = (body: JsonObject, ...names: string[]): number | undefined =>
  [body, body.generationConfig ?? null, body.generation_config ?? null]
    .flatMap((holder) => names.map((name) => valueAt(holder, [name])))
    .find(isCount);

/** Of each of the answers that a request asks for. */
export const outputLimitOf = (body: JsonObject): number | undefined =>
  settingIn(body, 'max_completion_tokens', 'max_output_tokens', 'max_tokens', 'maxOutputTokens');

/** How much text a request lets the model write. */
export const outputTokensAllowed = (body: JsonObject): number =>
  (outputLimitOf(body) ?? USUAL_OUTPUT_TOKENS) *
  (settingIn(body, 'n', 'candidateCount', 'candidate_count') ?? 1);

/** The tokens that an answer reports. Null when the report is missing, or is not made of counts. */
export function reportedTokens(endpoint: Endpoint, { answer, writtenBytes, isCut }: Outcome): Usage | null {
  const usage = countsIn(endpoint, valueAt(answer, [usageKeyOf(endpoint)]) ?? null);
  // A stream may open with a count of the output so far, which is too low if the stream is cut.
  return usage && isCut
    ? { ...usage, output_tokens: Math.max(usage.output_tokens ?? 0, tokensIn(writtenBytes)) }
    : usage;
}

/** Further requests that Anthropic made for this one, such as a compaction. */
export function furtherRequests(endpoint: Endpoint, answer: Json): Usage[] {
  return listOf(valueAt(answer, ['usage', 'iterations']))
    .filter((iteration) => !IN_THE_TOTALS.includes(valueAt(iteration, ['type'])))
    .map((iteration) => countsIn(endpoint, iteration))
    .filter((counts) => counts !== null);
}

function countsIn(endpoint: Endpoint, report: Json): Usage | null {
  const { api, flavor, meter } = endpoint;
  const total = valueAt(report, ['total_tokens']) ?? valueAt(report, ['totalTokenCount']);
  // Gemini leaves this count out when thinking took all of the output.
  const filled = isCount(total) ? { completion_tokens: 0, ...(report as JsonObject) } : report;
  try {
    const provider = findProvider({ providerId: api === 'gemini' ? 'google' : api });
    const answer = { model: '', modelVersion: '', [usageKeyOf(endpoint)]: filled };
    const usage = provider && extractUsage(provider, answer, flavor).usage;
    if (usage?.input_tokens === undefined || !Object.values(usage).every(isCount)) return null;
    // Searches are counted with the vendor's other tools.
    const { web_searches: _, ...tokens } = usage;
    return meter === 'input' ? tokens : withHiddenOutput(tokens, isCount(total) ? total : 0);
  } catch {
    return null;
  }
}

/** OpenAI counts reasoning as output. xAI counts it beside the output, and Gemini only in the total. */
function withHiddenOutput(usage: Usage, total: number): Usage {
  const { input_tokens: input = 0, output_tokens: shown = 0, output_reasoning_tokens: reasoning = 0 } = usage;
  return { ...usage, output_tokens: Math.max(reasoning > shown ? shown + reasoning : shown, total - input) };
}
