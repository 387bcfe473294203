import { z } from 'zod';
import type { JsonObject } from '../../platform/index.js';
import {
  readArguments,
  readVendorJson,
  type Conversation,
  type Opening,
  type Reply,
  type ToolResult,
} from './conversation.js';

const part = z.looseObject({ type: z.string(), text: z.string().optional() });
const item = z.looseObject({
  type: z.string(),
  phase: z.string().nullish(),
  content: z.array(part).nullish(),
  call_id: z.string().optional(),
  name: z.string().optional(),
});
const response = z.object({
  status: z.string().optional(),
  incomplete_details: z.object({ reason: z.string().optional() }).nullish(),
  output: z.array(item),
});

/** OpenAI's Responses API. Nothing is stored at the vendor, so each turn sends the whole conversation. */
export class ResponsesConversation implements Conversation {
  readonly endpoint = 'responses';
  private readonly input: JsonObject[] = [];

  constructor(private readonly opening: Opening) {}

  request(): JsonObject {
    const { model, system, effort } = this.opening;
    // Left to its default, `strict` would make every optional argument a required one.
    const tools = this.opening.tools.map((offer) => ({ type: 'function', ...offer, strict: false }));
    return {
      model,
      instructions: system,
      input: [...this.input],
      store: false,
      ...(tools.length > 0 && { tools }),
      ...(effort && { reasoning: { effort } }),
    };
  }

  say(text: string): void {
    this.input.push({ role: 'user', content: text });
  }

  hear(answer: JsonObject): Reply {
    const { output, status = 'completed', incomplete_details: details } = readVendorJson(response, answer);
    // Items go back as they came, encrypted reasoning too.
    this.input.push(...(output as JsonObject[]));
    const parts = output.flatMap(({ type, phase, content }) =>
      type === 'message' && phase !== 'commentary' ? (content ?? []) : [],
    );
    const calls = output.flatMap(({ type, call_id: id = '', name = '', arguments: written }) =>
      type === 'function_call'
        ? [{ id, name, args: typeof written === 'string' ? readArguments(written) : null }]
        : [],
    );
    const unfinished = status === 'completed' ? null : (details?.reason ?? status).slice(0, 100);
    return {
      text: parts.map(({ type, text = '' }) => (type === 'output_text' ? text : '')).join(''),
      calls,
      cutShort: parts.some(({ type }) => type === 'refusal') ? 'refusal' : unfinished,
    };
  }

  report(results: ToolResult[]): void {
    for (const { id, text } of results)
      this.input.push({ type: 'function_call_output', call_id: id, output: text });
  }
}
