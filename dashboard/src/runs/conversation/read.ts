import { createParser } from 'eventsource-parser';
import { anthropic } from './anthropic';
import { gemini } from './gemini';
import {
  fields,
  records,
  textOf,
  tidy,
  type Answer,
  type Fields,
  type Format,
  type Message,
  type ToolCall,
  type ToolResult,
} from './message';
import { openAiChat } from './openai-chat';
import { openAiResponses } from './openai-responses';

export interface Prompt {
  system: Message[];
  /** Up to the model's latest turn. It has seen these before, or they are given as if it had. */
  earlier: Message[];
  /** What has come since. */
  fresh: Message[];
  /** The names of the tools that it is offered. */
  tools: string[];
  /** It goes on from a conversation that the vendor keeps. */
  continues: boolean;
}

const CONVERSES = /(\/chat\/completions|\/responses|\/messages|generateContent)(\?|$)/i;

/** Null for a call that is no conversation, such as an embedding. A model loop's calls have no `line`. */
export function readPrompt(body: string, line?: string): Prompt | null {
  if (line !== undefined && !CONVERSES.test(line)) return null;
  const request = fields(parse(body));
  const messages = tidy(formatOfRequest(request).prompt(request));
  if (messages.length === 0) return null;
  const start = messages[0]?.role === 'system' ? 1 : 0;
  // A prompt that ends in the model's own words has it go on from them.
  const turn = messages.slice(0, -1).findLastIndex(({ role }) => role === 'assistant');
  const cut = Math.max(turn + 1, start);
  return {
    system: messages.slice(0, start),
    earlier: messages.slice(start, cut),
    fresh: messages.slice(cut),
    tools: records(request.tools).flatMap(namesOf),
    continues: Boolean(request.previous_response_id ?? request.conversation),
  };
}

/** Null for what no model said, such as an error. */
export function readAnswer(body: string): Answer | null {
  const events = records(parse(body) ?? eventsIn(body));
  const answer = formatOfAnswer(events)?.answer(events);
  return answer ? { ...answer, messages: answer.messages.filter(({ parts }) => parts.length > 0) } : null;
}

export const callsIn = (messages: Message[]): ToolCall[] =>
  messages.flatMap(({ parts }) => parts.filter((part) => part.kind === 'call'));

/** Pairs the calls of the model's latest turn with the results that this prompt brings. */
export function resultsIn(
  { earlier, fresh }: Prompt,
  calls = callsIn(earlier.slice(-1)),
): Map<ToolCall, ToolResult> {
  const results = fresh.flatMap(({ parts }) => parts.filter((part) => part.kind === 'result'));
  const pairs = new Map<ToolCall, ToolResult>();
  for (const call of calls) {
    const at = results.findIndex(({ id, name }) => (id && call.id ? id === call.id : name === call.name));
    for (const result of at < 0 ? [] : results.splice(at, 1)) pairs.set(call, result);
  }
  return pairs;
}

/** The results of an answer's calls, if this prompt is the turn that follows that answer. */
export function resultsOf(calls: ToolCall[], next: Prompt): Map<ToolCall, ToolResult> {
  const echoed = callsIn(next.earlier.slice(-1));
  // Where calls have no ids, only their arguments tell one conversation from another that runs beside it.
  const isEchoed = ({ id, name, text }: ToolCall): boolean =>
    id !== '' || echoed.some((each) => each.name === name && each.text === text);
  return resultsIn(next, calls.filter(isEchoed));
}

/** An answer on one line. */
export function gistOf({ messages }: Answer): string {
  const calls = callsIn(messages).map(({ name }) => name);
  if (calls.length > 0) return `Calls ${calls.join(', ')}`;
  const parts = messages.flatMap((message) => message.parts);
  return parts.find(({ kind }) => kind === 'text' || kind === 'refusal')?.text.slice(0, 200) ?? '';
}

function formatOfRequest(request: Fields): Format {
  if (request.contents) return gemini;
  if (!request.messages) return openAiResponses;
  // With no system prompt of its own, Anthropic's request reads rightly as OpenAI's.
  return request.system ? anthropic : openAiChat;
}

function formatOfAnswer(events: Fields[]): Format | null {
  if (events.some(({ choices }) => choices)) return openAiChat;
  if (events.some(({ candidates, promptFeedback }) => candidates ?? promptFeedback)) return gemini;
  if (events.some(({ output, response }) => output ?? response)) return openAiResponses;
  return events.some(({ type }) => type === 'message' || type === 'message_start') ? anthropic : null;
}

function namesOf(tool: Fields): string[] {
  const declared = records(
    tool.functionDeclarations ?? tool.function_declarations ?? tool.function ?? tool.custom ?? tool,
  );
  return declared.map((each) => textOf(each.name ?? each.type ?? Object.keys(each)[0]));
}

function eventsIn(stream: string): unknown[] {
  const events: unknown[] = [];
  createParser({ onEvent: ({ data }) => events.push(parse(data)) }).feed(`${stream}\n\n`);
  return events;
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
