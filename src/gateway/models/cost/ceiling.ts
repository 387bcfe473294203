// A forecast says what a call may well cost. A cap needs to know what it cannot cost more than.
import type { JsonObject } from '../../../platform/index.js';
import { textOf, valueAt } from '../../../projects/index.js';
import type { ModelRequest } from '../../call.js';
import type { ModelPermit } from '../../policy/permit.js';
import { withJsonMembers } from '../request/json-body.js';
import { usdOf } from './bill.js';
import { boundedMedia, isMedia } from './media-usage.js';
import { outputLimitOf, outputTokensAllowed, USUAL_OUTPUT_TOKENS } from './token-usage.js';

/** For what a vendor puts before a prompt, such as its instructions on tools. */
const PREAMBLE_TOKENS = 1000;
const LONGEST_PROMPT_TOKENS = 2 ** 20;
/** The request's size says nothing of the tokens in a picture, a document, or what the vendor has stored. */
const UNMEASURED =
  /"(previous_response_id|conversation|file_id|file_data|image_url|input_audio|inline_?[dD]ata)":(?!null)|"type":"(image|document|item_reference)"/;

/** The request, with a limit on its output if it has none. */
export function withOutputLimit(permit: ModelPermit, request: ModelRequest): ModelRequest {
  const { args, written } = request;
  if (permit.endpoint.meter !== 'text' || outputLimitOf(args) !== undefined) return request;
  const limit = limitFor(permit, args);
  const body = written && Buffer.from(withJsonMembers(written.body.toString(), limit));
  return { ...request, args: { ...args, ...limit }, written: body && { ...written, body } };
}

/** For a request that limits its output. No token is shorter than a byte. */
export function ceilingUsd(permit: ModelPermit, request: ModelRequest): number {
  const { meter } = permit.endpoint;
  if (meter === 'free') return 0;
  if (isMedia(meter)) return usdOf(permit, request, boundedMedia(meter, request));
  const json = JSON.stringify(request.args);
  const input = UNMEASURED.test(json) ? LONGEST_PROMPT_TOKENS : Buffer.byteLength(json) + PREAMBLE_TOKENS;
  const output = meter === 'text' ? outputTokensAllowed(request.args) : 0;
  return usdOf(permit, request, {
    input_tokens: input,
    output_tokens: output,
    ...(json.includes('"cache_control":') && { cache_write_tokens: input, cache_write_1h_tokens: input }),
    ...(valueAt(request.args, ['audio']) && { output_audio_tokens: output }),
  });
}

function limitFor({ endpoint, model: { provider } }: ModelPermit, args: JsonObject): JsonObject {
  if (endpoint.api === 'gemini') {
    const name = 'generation_config' in args ? 'generation_config' : 'generationConfig';
    return { [name]: { ...(args[name] as JsonObject), maxOutputTokens: USUAL_OUTPUT_TOKENS } };
  }
  if (endpoint.flavor === 'responses') return { max_output_tokens: USUAL_OUTPUT_TOKENS };
  // OpenAI's reasoning models refuse the older name, and many compatible servers know no other.
  const isOpenAi =
    provider.type === 'azure' ||
    (provider.type === 'openai' && /\bopenai\.com\b/.test(textOf(provider.baseUrl)));
  const isNewer = isOpenAi && endpoint.name === 'chat/completions';
  return { [isNewer ? 'max_completion_tokens' : 'max_tokens']: USUAL_OUTPUT_TOKENS };
}
