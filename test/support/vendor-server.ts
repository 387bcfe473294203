import type { ServerResponse } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { sendJson, type Seen } from './gateway.js';
import { useHttpServer } from './http.js';
import { answerAsVendor, sse } from './model-server.js';

export type Arrived = Seen & { bytes: Buffer };

/** Not UTF-8, and with the word that the tests use as a short key. */
export const SOUND = Buffer.concat([Buffer.of(0xff, 0xfb, 0x90, 0), Buffer.from('ollama'), Buffer.of(0x80)]);

const usageMetadata = {
  promptTokenCount: 1000,
  candidatesTokenCount: 100,
  thoughtsTokenCount: 400,
  totalTokenCount: 1500,
};
export const geminiSays = (text: string, more: object = {}) => ({
  candidates: [{ content: { role: 'model', parts: [{ text }] }, ...more }],
});

function answerAsGemini({ url, json }: Arrived, response: ServerResponse) {
  if (url.endsWith(':countTokens')) return sendJson(response, { totalTokens: 7 });
  if (url.endsWith(':batchEmbedContents')) return sendJson(response, { embeddings: [{ values: [0.5, 1] }] });
  const prompt = json.contents.at(-1).parts[0].text;
  const groundingMetadata = json.tools && { webSearchQueries: ['one', 'two'] };
  const ending = (text: string) => ({
    ...geminiSays(text, { finishReason: 'STOP', groundingMetadata }),
    usageMetadata,
  });
  if (!url.endsWith(':streamGenerateContent?alt=sse')) return sendJson(response, ending(`re: ${prompt}`));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end([geminiSays('re: '), ending(prompt)].map(sse).join('').replaceAll('\n', '\r\n'));
}

const IMAGE = {
  data: [{ b64_json: 'AAAA' }],
  usage: {
    input_tokens: 1000,
    input_tokens_details: { text_tokens: 1000, image_tokens: 0 },
    output_tokens: 1000,
  },
};
const BY_PATH: [RegExp, object][] = [
  [/\/(count|input)_tokens$/, { input_tokens: 7 }],
  [/\/moderations$/, { results: [{ flagged: true }] }],
  [/\/audio\/transcriptions$/, { text: 'heard', usage: { type: 'duration', seconds: 120 } }],
  [/\/images\/\w+$/, IMAGE],
  [/\/models\/[^:]+$/, { id: 'described', name: 'described' }],
];

export function answerAsAnyVendor(request: Arrived, response: ServerResponse) {
  const [path] = request.url.split('?') as [string];
  const [, fixed] = BY_PATH.find(([pattern]) => pattern.test(path)) ?? [];
  if (fixed) return sendJson(response, fixed);
  if (path.endsWith('/audio/speech'))
    return void response.writeHead(200, { 'content-type': 'audio/mpeg' }).end(SOUND);
  if (path.includes(':')) return answerAsGemini(request, response);
  answerAsVendor({ ...request, url: path }, response);
}

/** Speaks the APIs of OpenAI, Azure, Anthropic and Gemini, and keeps the bytes that it is sent. */
export function useVendorServer() {
  const vendor = {
    seen: [] as Arrived[],
    handle: answerAsAnyVendor,
    lines: () => vendor.seen.map(({ method, url }) => `${method} ${url}`),
    url: () => server.url,
  };
  const server = useHttpServer(async (request, response) => {
    const bytes = await buffer(request);
    const body = bytes.toString();
    const json = /^\s*\{/.test(body) ? JSON.parse(body) : undefined;
    const arrived = {
      method: request.method!,
      url: request.url!,
      headers: request.headers,
      body,
      json,
      bytes,
    };
    vendor.seen.push(arrived);
    vendor.handle(arrived, response);
  });
  beforeEach(() => void Object.assign(vendor, { seen: [], handle: answerAsAnyVendor }));
  return vendor;
}
