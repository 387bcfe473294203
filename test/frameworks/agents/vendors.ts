// Each vendor's SDK as its own guide sets it up, with a framework's tracing left on.
import { anthropic } from '@ai-sdk/anthropic';
import { createAzure } from '@ai-sdk/azure';
import { google } from '@ai-sdk/google';
import Anthropic from '@anthropic-ai/sdk';
import { GoogleGenAI } from '@google/genai';
import { getGlobalTraceProvider, withTrace } from '@openai/agents';
import { generateText, streamText } from 'ai';
import { Client } from 'langsmith';
import { traceable } from 'langsmith/traceable';
import OpenAI, { AzureOpenAI } from 'openai';
import * as pawl from 'pawl/agent';

const messages = [{ role: 'user', content: 'hi' }];
const openai = new OpenAI({ baseURL: 'https://api.openai.com/v1' });
const claude = new Anthropic({ baseURL: 'https://api.anthropic.com' });
const azure = new AzureOpenAI({ endpoint: 'https://shop.openai.azure.com', apiVersion: '2024-10-21' });
const { models } = new GoogleGenAI({});
const gemini = { model: 'gemini-2.5-flash', contents: 'hi' };
const langsmith = new Client({ apiKey: 'none' });

async function joined(stream) {
  let text = '';
  for await (const chunk of await stream) text += chunk.text ?? chunk;
  return text;
}

const ask = async () => [
  (await openai.chat.completions.create({ model: 'gpt-4o', messages })).choices[0].message.content,
  await claude.messages.stream({ model: 'claude-sonnet-4-5', max_tokens: 9, messages }).finalText(),
  (await azure.chat.completions.create({ model: 'chat', messages })).choices[0].message.content,
  (await models.generateContent({ ...gemini, config: { tools: [{ googleSearch: {} }] } })).text,
  await joined(models.generateContentStream(gemini)),
  await joined(streamText({ model: google('gemini-2.5-flash'), prompt: 'hi' }).textStream),
  (await generateText({ model: anthropic('claude-sonnet-4-5'), prompt: 'hi' })).text,
  (await generateText({ model: createAzure({ resourceName: 'shop' }).chat('chat'), prompt: 'hi' })).text,
];

const texts = await withTrace(
  'Asking',
  traceable(ask, { name: 'ask', client: langsmith, tracingEnabled: true }),
);
await Promise.all([getGlobalTraceProvider().forceFlush(), langsmith.awaitPendingTraceBatches()]);
await pawl.call('tool.shop.refund', { amount: 1, texts, id: crypto.randomUUID() });

const listed = [];
for await (const { name } of await models.list()) listed.push(name);
pawl.output({
  texts,
  listed,
  tokens: (await models.countTokens(gemini)).totalTokens,
  vector: (await models.embedContent({ ...gemini, model: 'gemini-embedding-001' })).embeddings[0].values,
  refusal: await models.generateContent({ ...gemini, config: { tools: [{ urlContext: {} }] } }).catch(String),
});
