import { z } from 'zod';
import { errorIn } from '../../gateway/index.js';
import { DomainError, type JsonObject } from '../../platform/index.js';
import { valueAt } from '../../projects/index.js';
import {
  findCut,
  readArguments,
  readVendorJson,
  type Conversation,
  type Endings,
  type Opening,
  type Reply,
  type ToolResult,
} from './conversation.js';

const toolCall = z.object({
  id: z.string(),
  function: z.object({ name: z.string(), arguments: z.string() }),
});
/** Mistral's reasoning models answer in a list of these, with their thinking among them. */
const chunk = z.looseObject({ type: z.string(), text: z.string().optional() });
const choice = z.object({
  finish_reason: z.string().nullish(),
  message: z.object({
    content: z.union([z.string(), z.array(chunk)]).nullish(),
    refusal: z.string().nullish(),
    // Compatible servers add their reasoning, and fields of their own to a call, and want them back.
    reasoning_content: z.string().nullish(),
    reasoning_details: z.json().optional(),
    tool_calls: z.array(toolCall.loose()).nullish(),
  }),
});
const completion = z.object({ choices: z.tuple([choice], choice) });

/** Compatible servers have words of their own for `stop`. */
const ENDINGS: Endings = {
  answered: ['stop', 'eos', 'eos_token', 'end_turn', 'stop_sequence'],
  called: ['tool_calls', 'function_call', 'tool_use'],
};

/** Chat completions, which compatible servers and the mock model speak too. */
export class OpenAiConversation implements Conversation {
  readonly endpoint = 'chat/completions';
  private readonly messages: JsonObject[];

  constructor(private readonly opening: Opening) {
    this.messages = [{ role: 'system', content: opening.system }];
  }

  request(): JsonObject {
    const tools = this.opening.tools.map((offer) => ({ type: 'function', function: { ...offer } }));
    const { model, effort } = this.opening;
    return {
      model,
      messages: [...this.messages],
      ...(tools.length > 0 && { tools }),
      ...(effort && { reasoning_effort: effort }),
    };
  }

  say(text: string): void {
    this.messages.push({ role: 'user', content: text });
  }

  hear(answer: JsonObject): Reply {
    // A choice that failed may have no message.
    const first = valueAt(answer, ['choices', '0']) ?? null;
    const error =
      errorIn(first) ??
      (valueAt(first, ['finish_reason']) === 'error' ? 'Its finish_reason is "error".' : null);
    if (error) throw new DomainError('MODEL_ERROR', `The model failed before it had finished: ${error}`);
    const [{ message, finish_reason: reason }] = readVendorJson(completion, answer).choices;
    const { content, refusal, tool_calls: asked, ...reasoning } = message;
    const calls = asked ?? [];
    const text = Array.isArray(content)
      ? content.map((part) => (part.type === 'text' ? (part.text ?? '') : '')).join('')
      : (content ?? '');
    this.messages.push({
      role: 'assistant',
      content: (content ?? '') as string | JsonObject[],
      ...(reasoning as JsonObject),
      ...(calls.length > 0 && { tool_calls: calls as JsonObject[] }),
    });
    return {
      text,
      calls: calls.map(({ id, function: called }) => ({
        id,
        name: called.name,
        args: readArguments(called.arguments),
      })),
      cutShort: refusal ? 'refusal' : findCut(reason, calls.length, ENDINGS),
    };
  }

  report(results: ToolResult[]): void {
    for (const { id, text } of results) this.messages.push({ role: 'tool', tool_call_id: id, content: text });
  }
}
