import { z } from 'zod';
import { closedObject } from '../../platform/pure.js';
import { PROVIDER_TYPES, VENDOR_TOOLS, type RemoteProvider } from '../graph/graph.js';
import { VENDOR_URLS } from '../graph/models.js';
import * as field from './fields.js';

const usd = z.number().min(0);

const pricing = closedObject({
  inputUsdPerMillion: usd.optional(),
  outputUsdPerMillion: usd.optional(),
  cachedInputUsdPerMillion: usd.optional(),
  cacheWriteUsdPerMillion: usd.optional(),
  cacheWrite1hUsdPerMillion: usd.optional(),
  audioInputUsdPerMillion: usd.optional(),
  audioOutputUsdPerMillion: usd.optional(),
  fastMultiplier: z.number().min(1).optional(),
  usdPerImage: usd.optional(),
  usdPerMinute: usd.optional(),
  usdPerMillionCharacters: usd.optional(),
})
  .superRefine((given, context) => {
    if ((given.usdPerImage ?? given.usdPerMinute ?? given.usdPerMillionCharacters) !== undefined) return;
    for (const name of ['inputUsdPerMillion', 'outputUsdPerMillion'] as const) {
      if (given[name] !== undefined) continue;
      const message = 'This is required, unless the model is priced by the image, minute or character.';
      context.addIssue({ code: 'custom', path: [name], message });
    }
  })
  .transform((given) => ({ inputUsdPerMillion: 0, outputUsdPerMillion: 0, ...given }));

const remote = closedObject({
  type: z.enum(PROVIDER_TYPES),
  apiKeyFrom: field.apiKey.optional(),
  baseUrl: field.url.optional(),
  alias: field.alias.optional(),
  headers: field.headers.optional(),
  passHeaders: field.passHeaders.optional(),
  pricing: field.tableBy(z.string(), pricing),
  usdPerUse: z.partialRecord(z.enum(VENDOR_TOOLS), usd).optional(),
}).refine(({ type, baseUrl }) => baseUrl !== undefined || type in VENDOR_URLS, {
  path: ['baseUrl'],
  message: "Give your resource's endpoint, such as https://my-resource.openai.azure.com.",
});

export const provider = z
  .discriminatedUnion('type', [closedObject({ type: z.literal('mock') }), remote])
  .transform((given) =>
    given.type === 'mock'
      ? given
      : ({ ...given, baseUrl: given.baseUrl ?? VENDOR_URLS[given.type] } as RemoteProvider),
  );
