import { roundUsd } from '../../../runs/index.js';
import type { ModelPermit } from '../../policy/permit.js';
import { ENDPOINTS } from '../endpoints.js';
import { billOf, forecastUsd } from './bill.js';

const STATED = { inputUsdPerMillion: 10, outputUsdPerMillion: 20 };

function permitOf(name: string, id: string, pricing?: object): ModelPermit {
  const endpoint = ENDPOINTS.get(name)!;
  const provider = {
    type: endpoint.api,
    baseUrl: 'https://models.test',
    pricing: pricing ? { [id]: pricing } : {},
  };
  return { kind: 'model', endpoint, model: { id, provider }, root: '', powers: [] } as ModelPermit;
}

const asking = (args: any, written?: any) => ({ kind: 'model' as const, endpoint: '', args, written });
const cost = (permit: ModelPermit, answer: any, request: any = {}) =>
  roundUsd(billOf(permit, asking(request), { answer, writtenBytes: 400 }).costUsd!);

const CHAT = { prompt_tokens: 1000, completion_tokens: 500 };
const MESSAGE = { input_tokens: 1000, output_tokens: 500 };
const reasoned = (reasoning_tokens: number) => ({ completion_tokens_details: { reasoning_tokens } });

it.each([
  ['inside the output, as OpenAI does', { ...CHAT, ...reasoned(400), total_tokens: 1500 }, 0.02],
  ['beside the output, as xAI does', { ...CHAT, ...reasoned(400), total_tokens: 1900 }, 0.028],
  ['beside the output, with no total', { ...CHAT, ...reasoned(5000) }, 0.12],
  ['only in the total, as Gemini does', { ...CHAT, total_tokens: 6500 }, 0.12],
  ['in the total, with no other output', { prompt_tokens: 1000, total_tokens: 6500 }, 0.12],
])('counts reasoning once when it is reported %s', (_, usage, usd) => {
  expect(cost(permitOf('chat/completions', 'own', STATED), { usage })).toBe(usd);
});

it("adds Anthropic's compaction, and no iteration that the totals hold", () => {
  const iterations = [
    { type: 'compaction', input_tokens: 8000, output_tokens: 1000 },
    { type: 'message', ...MESSAGE },
  ];
  const answer = { usage: { ...MESSAGE, iterations } };
  expect(billOf(permitOf('messages', 'own', STATED), asking({}), { answer, writtenBytes: 0 })).toEqual({
    costUsd: expect.closeTo(0.12, 9),
    usage: { input_tokens: 9000, output_tokens: 1500 },
  });
});

it('prices writes to the cache as stated, or else at 1.25 and 2 times the input', () => {
  const cache_creation = { ephemeral_5m_input_tokens: 2000, ephemeral_1h_input_tokens: 1000 };
  const answer = { usage: { ...MESSAGE, cache_creation_input_tokens: 3000, cache_creation } };
  const stated = { ...STATED, cacheWriteUsdPerMillion: 15, cacheWrite1hUsdPerMillion: 40 };
  expect([STATED, stated].map((pricing) => cost(permitOf('messages', 'own', pricing), answer))).toEqual([
    0.065, 0.09,
  ]);
});

it.each([
  ['gpt-4o-audio-preview', undefined, 0.0655],
  ['gpt-4o-mini-audio-preview-2024-12-17', undefined, 0.01609],
  ['gpt-audio', undefined, 0.0527],
  ['own', STATED, 0.02],
  ['own', { ...STATED, audioInputUsdPerMillion: 50, audioOutputUsdPerMillion: 100 }, 0.084],
])('counts the audio in a chat with %s at its own price', (id, pricing, usd) => {
  const usage = {
    ...CHAT,
    prompt_tokens_details: { audio_tokens: 800 },
    completion_tokens_details: { audio_tokens: 400 },
  };
  expect(cost(permitOf('chat/completions', id, pricing), { usage })).toBe(usd);
});

it('keeps the totals of a report whose details do not add up', () => {
  const usage = { ...CHAT, prompt_tokens_details: { cached_tokens: 2000 } };
  expect(cost(permitOf('chat/completions', 'gpt-4o'), { usage })).toBe(0.0075);
});

describe('a tier', () => {
  // The list has gpt-4o at $2.50 and $10, and at $4.25 and $17 with priority.
  it.each([
    ['gpt-4o', undefined, 'priority', undefined, 0.01275],
    ['gpt-4o', undefined, undefined, 'priority', 0.01275],
    ['gpt-4o', undefined, 'default', 'priority', 0.0075],
    ['gpt-4o', STATED, 'priority', 'auto', 0.034],
    ['own', STATED, 'fast', undefined, 0.04],
    ['own', { ...STATED, fastMultiplier: 3 }, 'priority', undefined, 0.06],
  ])('of %s at %j, served as %s and asked for as %s, costs $%d', (id, pricing, served, asked, usd) => {
    const answer = { usage: CHAT, service_tier: served };
    expect(cost(permitOf('chat/completions', id, pricing), answer, { service_tier: asked })).toBe(usd);
  });

  // Both are listed at $5 and $25.
  it.each([
    ['claude-opus-4-6', { speed: 'fast' }, 0.105],
    ['claude-opus-4-8', { speed: 'fast' }, 0.035],
    ['claude-opus-4-8', { speed: 'standard', service_tier: 'priority' }, 0.0175],
    ['claude-opus-4-8', { inference_geo: 'us' }, 0.01925],
  ])('of %s with %j costs $%d', (id, more, usd) => {
    expect(cost(permitOf('messages', id), { usage: { ...MESSAGE, ...more } })).toBe(usd);
  });

  it('holds its own price in the budget while the call is out', () => {
    const forecast = (speed: string) => forecastUsd(permitOf('messages', 'own', STATED), asking({ speed }));
    expect(forecast('fast')).toBe(2 * forecast('slow'));
  });
});

describe('audio and images that report no usage', () => {
  function upload(file: Buffer) {
    const head = '--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\n';
    const body = Buffer.concat([Buffer.from(head), file, Buffer.from('\r\n--b--')]);
    return { body, headers: { 'content-type': 'multipart/form-data; boundary=b' } };
  }
  const billed = (name: string, id: string, args: object, written?: object) => {
    const { costUsd, estimated } = billOf(permitOf(name, id), asking(args, written), {
      answer: null,
      writtenBytes: 9,
    });
    expect(estimated).toBe(true);
    return roundUsd(costUsd!);
  };

  it('counts a WAV file by its header, and any other at the lowest bit rate', () => {
    const header = Buffer.from('UklGRiQAAABXQVZFZm10IBAAAAABAAEAQB8AAIA+AAACABAAZGF0YQAAAAA=', 'base64');
    const minute = Buffer.concat([header], 60 * 16_000);
    expect(billed('audio/transcriptions', 'whisper-1', {}, upload(minute))).toBe(0.006);
    expect(billed('audio/translations', 'whisper-1', {}, upload(Buffer.alloc(60 * 750)))).toBe(0.006);
    expect(billed('audio/transcriptions', 'gpt-4o-transcribe', {}, upload(minute))).toBeGreaterThan(0.006);
  });

  it('counts speech above the $0.015 that a minute of it costs, and more when it is slow', () => {
    const spoken = (speed: number) =>
      billed('audio/speech', 'gpt-4o-mini-tts', { input: 'x'.repeat(900), speed });
    expect(spoken(1)).toBeGreaterThan(0.015);
    expect(spoken(0.25)).toBeGreaterThan(0.06);
  });

  it('counts each image that a lost answer may have held', () => {
    expect(billed('images/generations', 'gpt-image-1', { n: 3 })).toBe(0.98304);
  });
});

it.each([
  ['gemini-2.5-flash', 0.035],
  ['gemini-3-flash-preview', 0.028],
])('counts two queries of %s at $%d', (id, usd) => {
  const permit = { ...permitOf(':generateContent', id), powers: [{ what: '', tool: 'web_search' as const }] };
  const candidates = [{ groundingMetadata: { webSearchQueries: ['a', 'b'] } }];
  expect(cost(permit, { candidates, usageMetadata: { promptTokenCount: 0 } })).toBe(usd);
});

it("counts Anthropic's searches once", () => {
  const permit = {
    ...permitOf('messages', 'claude-sonnet-4-5'),
    powers: [{ what: '', tool: 'web_search' as const }],
  };
  expect(cost(permit, { usage: { ...MESSAGE, server_tool_use: { web_search_requests: 3 } } })).toBe(0.0405);
});
