import { z } from 'zod';
import { parseJson, quoteLargeIntegers } from '../../gateway/index.js';
import type { Json, JsonObject } from '../../platform/index.js';
import {
  readVendorJson,
  type Conversation,
  type Opening,
  type Reply,
  type ToolResult,
} from './conversation.js';

const toolCall = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.string().nullish(),
    refusal: z.string().nullish(),
    // Compatible servers add their reasoning, and fields of their own to a call, and want them back.
    reasoning_content: z.string().nullish(),
    reasoning_details: z.json().optional(),
    tool_calls: z.array(toolCall.loose()).nullish(),
  }),
});
const completion = z.object({ choices: z.tuple([choice], choice) });

const UNFINISHED = ['length', 'content_filter'];

/** Chat completions, which compatible servers and the mock model speak too. */
export class OpenAiConversation implements Conversation {
  readonly endpoint = 'chat/completions';
  private readonly messages: JsonObject[];

  constructor(private readonly opening: Opening) {
    this.messages = [{ role: 'system', content: opening.system }];
  }

  request(): JsonObject {
    const tools = this.opening.tools.map((offer) => ({ type: 'function', function: { ...offer } }));
    return { model: this.opening.model, messages: [...this.messages], ...(tools.length > 0 && { tools }) };
  }

  say(text: string): void {
    this.messages.push({ role: 'user', content: text });
  }

  hear(answer: JsonObject): Reply {
    const [{ message, finish_reason: reason }] = readVendorJson(completion, answer).choices;
    const { content, refusal, tool_calls: asked, ...reasoning } = message;
    const calls = asked ?? [];
    const text = content ?? '';
    this.messages.push({
      role: 'assistant',
      content: text,
      ...(reasoning as JsonObject),
      ...(calls.length > 0 && { tool_calls: calls as JsonObject[] }),
    });
    return {
      text,
      calls: calls.map(({ id, function: called }) => ({
        id,
        name: called.name,
        args: (parseJson(quoteLargeIntegers(called.arguments || '{}')) ?? null) as Json,
      })),
      cutShort: refusal ? 'refusal' : (UNFINISHED.find((each) => each === reason) ?? null),
    };
  }

  report(results: ToolResult[]): void {
    for (const { id, text } of results) this.messages.push({ role: 'tool', tool_call_id: id, content: text });
  }
}
