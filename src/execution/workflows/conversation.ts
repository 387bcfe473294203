import type { z } from 'zod';
import { parseJson, quoteLargeIntegers } from '../../gateway/index.js';
import { DomainError, type Json, type JsonObject } from '../../platform/index.js';

/** A tool as a model is told of it. */
export interface ToolOffer {
  name: string;
  description: string;
  parameters: JsonObject;
}

export interface Opening {
  model: string;
  system: string;
  tools: ToolOffer[];
  /** How hard the model is to think. */
  effort?: string;
}

export interface ToolCall {
  id: string;
  name: string;
  /** Null when the model wrote something that is not JSON. */
  args: Json;
}

export interface Reply {
  text: string;
  calls: ToolCall[];
  /** The vendor's reason, when the model stopped before it was done. */
  cutShort: string | null;
}

export interface ToolResult {
  id: string;
  text: string;
  isError: boolean;
}

/** The messages of one model loop, in a vendor's format. */
export interface Conversation {
  readonly endpoint: 'chat/completions' | 'responses' | 'messages';
  request(): JsonObject;
  /** The request as the first release wrote it, where that differs. A run that it suspended has this one recorded. */
  releasedRequest?(): JsonObject;
  say(text: string): void;
  /** Adds the model's turn, and gives what it holds. */
  hear(answer: JsonObject): Reply;
  report(results: ToolResult[]): void;
}

/** Of a call in one of OpenAI's formats, which hold them as text. */
export const readArguments = (json: string): Json =>
  (parseJson(quoteLargeIntegers(json || '{}')) ?? null) as Json;

export function readVendorJson<T>(schema: z.ZodType<T>, answer: JsonObject): T {
  const { data, error } = schema.safeParse(answer);
  if (!error) return data;
  const place = error.issues[0]?.path.join('.');
  throw new DomainError(
    'MODEL_ERROR',
    `The model's answer has no valid "${place}". Check the provider's type and baseUrl.`,
  );
}

/** A vendor's reasons for a turn that is whole: one that answers, and one that asks for calls. */
export interface Endings {
  answered: readonly string[];
  called: readonly string[];
}

/** Only a reason that is known to mean "done" passes. A server that has no such field at all is taken at its word. */
export function findCut(
  reason: string | null | undefined,
  calls: number,
  { answered, called }: Endings,
): string | null {
  if (reason === undefined) return null;
  if (!reason) return 'no reason given';
  const known = reason.toLowerCase();
  if (called.includes(known)) return calls > 0 ? null : `${reason}, with no call`;
  return answered.includes(known) ? null : reason.slice(0, 100);
}
