import type { JsonObject } from '../../platform/index.js';

/** A family of formats. Several types of provider speak OpenAI's. */
export type Api = 'openai' | 'anthropic' | 'gemini';

/** What a vendor charges for: text in and out, text in alone, what it makes or hears, or nothing. */
export type Meter = 'text' | 'input' | 'image' | 'speech' | 'transcription' | 'free';

interface Traits {
  api: Api;
  meter: Meter;
  /** The name of its usage format in the price library. */
  flavor?: string;
  /** The member in which some events of its stream hold the answer so far, with its usage. */
  envelope?: string;
  /** Its body may be a multipart form. */
  takesFiles?: boolean;
  /** Its stream reports its usage only when it is asked to. */
  keepsUsageQuiet?: boolean;
  /** The model that the vendor takes when a request names none. */
  usualModel?: string;
}

/** By the path below the API's root. Gemini's are by the verb that follows the model. */
const POSTED = {
  'chat/completions': { api: 'openai', meter: 'text', flavor: 'chat', keepsUsageQuiet: true },
  completions: { api: 'openai', meter: 'text', flavor: 'chat', keepsUsageQuiet: true },
  responses: { api: 'openai', meter: 'text', flavor: 'responses', envelope: 'response' },
  'responses/compact': { api: 'openai', meter: 'text', flavor: 'responses' },
  'responses/input_tokens': { api: 'openai', meter: 'free' },
  embeddings: { api: 'openai', meter: 'input', flavor: 'embeddings' },
  moderations: { api: 'openai', meter: 'input', flavor: 'embeddings', usualModel: 'omni-moderation-latest' },
  'audio/speech': { api: 'openai', meter: 'speech' },
  'audio/transcriptions': { api: 'openai', meter: 'transcription', takesFiles: true },
  'audio/translations': { api: 'openai', meter: 'transcription', takesFiles: true },
  'images/generations': { api: 'openai', meter: 'image' },
  'images/edits': { api: 'openai', meter: 'image', takesFiles: true },
  'images/variations': { api: 'openai', meter: 'image', takesFiles: true },
  messages: { api: 'anthropic', meter: 'text', flavor: 'default', envelope: 'message' },
  'messages/count_tokens': { api: 'anthropic', meter: 'free' },
  ':generateContent': { api: 'gemini', meter: 'text', flavor: 'default' },
  ':streamGenerateContent': { api: 'gemini', meter: 'text', flavor: 'default' },
  ':countTokens': { api: 'gemini', meter: 'free' },
  ':embedContent': { api: 'gemini', meter: 'input', flavor: 'default' },
  ':batchEmbedContents': { api: 'gemini', meter: 'input', flavor: 'default' },
} satisfies Record<string, Traits>;

export type PostedName = keyof typeof POSTED;

/** One of a vendor's APIs, and how to read its answers. Every API also lists its models, and describes one. */
export interface Endpoint extends Traits {
  name: PostedName | 'list' | 'describe';
}

export const ENDPOINTS: ReadonlyMap<string, Endpoint> = new Map([
  ...Object.entries(POSTED).map(([name, traits]) => [name, { name, ...traits }]),
  ...['openai', 'anthropic', 'gemini'].flatMap((api) =>
    ['list', 'describe'].map((name) => [`${name} ${api}`, { name, api, meter: 'free' }]),
  ),
] as [string, Endpoint][]);

export const isPosted = (name: string): name is PostedName => Object.hasOwn(POSTED, name);

export const postedIn = (api: Api): string[] =>
  Object.entries(POSTED).flatMap(([name, traits]) => (traits.api === api ? [name] : []));

export const isStreamed = ({ name }: Endpoint, body: JsonObject): boolean =>
  name === ':streamGenerateContent' || body.stream === true || body.stream === 'true';
