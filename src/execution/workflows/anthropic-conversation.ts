import { z } from 'zod';
import type { Json, JsonObject } from '../../platform/index.js';
import { withPlainNames, type Renamed } from './argument-names.js';
import {
  findCut,
  readVendorJson,
  type Conversation,
  type Endings,
  type Opening,
  type Reply,
  type ToolResult,
} from './conversation.js';

const block = z.looseObject({
  type: z.string(),
  text: z.string().optional(),
  id: z.string().optional(),
  name: z.string().optional(),
});
const message = z.object({ stop_reason: z.string().nullish(), content: z.array(block) });

const ENDINGS: Endings = { answered: ['end_turn', 'stop_sequence'], called: ['tool_use'] };

export class AnthropicConversation implements Conversation {
  readonly endpoint = 'messages';
  private readonly messages: JsonObject[] = [];
  private readonly renamed: Map<string, Renamed>;

  constructor(
    private readonly opening: Opening,
    private readonly maxTokens: number,
  ) {
    this.renamed = new Map(opening.tools.map(({ name, parameters }) => [name, withPlainNames(parameters)]));
  }

  request(): JsonObject {
    return this.requestWith(this.renamed);
  }

  releasedRequest(): JsonObject {
    return this.requestWith(new Map());
  }

  private requestWith(renamed: Map<string, Renamed>): JsonObject {
    const { model, system, effort } = this.opening;
    const tools = this.opening.tools.map(({ parameters, ...offer }) => ({
      ...offer,
      input_schema: renamed.get(offer.name)?.schema ?? parameters,
    }));
    return {
      model,
      system,
      max_tokens: this.maxTokens,
      messages: [...this.messages],
      ...(tools.length > 0 && { tools }),
      ...(effort && { output_config: { effort } }),
    };
  }

  say(text: string): void {
    this.messages.push({ role: 'user', content: text });
  }

  hear(answer: JsonObject): Reply {
    const { content, stop_reason: reason } = readVendorJson(message, answer);
    // Blocks go back as they came, signed thinking too, but the API refuses an empty text or message.
    const kept = content.filter(({ type, text }) => type !== 'text' || text?.trim()) as JsonObject[];
    if (kept.length > 0) this.messages.push({ role: 'assistant', content: kept });
    const calls = content.flatMap(({ type, id = '', name = '', input }) =>
      type === 'tool_use' ? [{ id, name, args: this.argumentsFor(name, (input ?? null) as Json) }] : [],
    );
    return {
      text: content.map(({ type, text = '' }) => (type === 'text' ? text : '')).join(''),
      calls,
      cutShort: findCut(reason, calls.length, ENDINGS),
    };
  }

  report(results: ToolResult[]): void {
    const content = results.map(({ id, text, isError }) => ({
      type: 'tool_result',
      tool_use_id: id,
      content: text,
      is_error: isError,
    }));
    this.messages.push({ role: 'user', content });
  }

  private argumentsFor(tool: string, input: Json): Json {
    return this.renamed.get(tool)?.restore(input) ?? input;
  }
}
