export type Part =
  | { kind: 'text' | 'thinking' | 'refusal'; text: string }
  | ToolCall
  | ToolResult
  /** An image, a file, or something that only its vendor knows. */
  | { kind: 'other'; name: string; text: string };

export interface ToolCall {
  kind: 'call';
  /** Gemini may give none, and then a result names only its tool. */
  id: string;
  name: string;
  text: string;
}

export interface ToolResult {
  kind: 'result';
  id: string;
  name: string;
  text: string;
  failed?: boolean;
}

export interface Message {
  /** `system`, `user`, `assistant`, `tool`, or whatever else the agent wrote. */
  role: string;
  parts: Part[];
}

export interface Answer {
  /** One for each choice that was asked for. */
  messages: Message[];
  /** Why the model stopped, in its vendor's word. */
  stop: string;
}

/** One vendor's way of writing a conversation down. */
export interface Format {
  prompt(request: Fields): Message[];
  /** An answer that was not streamed is one event. */
  answer(events: Fields[]): Answer;
}

// A body is whatever an agent or a vendor wrote, so these take anything.
export type Fields = Partial<Record<string, unknown>>;

export const fields = (value: unknown): Fields => (typeof value === 'object' && value !== null ? value : {});

export const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : value ? [value] : []);

export const records = (value: unknown): Fields[] => listOf(value).map(fields);

export const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : value === undefined || value === null ? '' : JSON.stringify(value);

export const said = (value: unknown, kind: 'text' | 'thinking' | 'refusal' = 'text'): Part[] =>
  textOf(value) ? [{ kind, text: textOf(value) }] : [];

export const other = (name: unknown, value: unknown): Part => ({
  kind: 'other',
  name: textOf(name) || 'unknown',
  text: textOf(value),
});

/** Joins neighbours of one role, and gives tools' results a role of their own, whichever one they came under. */
export function tidy(messages: Message[]): Message[] {
  const joined: Message[] = [];
  for (const message of messages) {
    for (const part of message.parts) {
      const isResult = part.kind === 'result' && message.role !== 'assistant';
      const role = isResult ? 'tool' : message.role === 'developer' ? 'system' : message.role;
      const last = joined.at(-1);
      if (last?.role === role) last.parts.push(part);
      else joined.push({ role, parts: [part] });
    }
  }
  return joined;
}
