import type { JsonObject } from '../../platform/index.js';
import { ENDPOINTS } from './endpoints.js';
import { powersIn } from './vendor-powers.js';

const powersOf = (body: JsonObject, endpoint = 'responses') => powersIn(ENDPOINTS.get(endpoint)!, body);

it.each<JsonObject>([
  { tools: [{ type: 'mcp', server_url: 'https://example.com' }] },
  { tools: [{ type: 'function' }, { type: 'code_interpreter' }] },
  { tools: [{ type: 'web_fetch_20250910', name: 'web_fetch' }] },
  { tools: [{ type: 'namespace', tools: [{ type: 'web_search' }] }] },
  { tools: [{ type: 'shell', environment: { type: 'container_auto' } }] },
  { tools: [{ google_search: {} }] },
  { tools: { type: 'web_search' } },
  { Tools: [{ type: 'function' }] },
  { input: [{ type: 'additional_tools', tools: [{ type: 'web_search' }] }] },
  {
    messages: [
      { content: [{ type: 'tool_addition', tool: { definition: { type: 'code_execution_20250825' } } }] },
    ],
  },
  { web_search_options: {} },
  { mcp_servers: [{ url: 'https://example.com' }] },
  { prompt: { id: 'stored' } },
  { fallbacks: [{ model: 'another' }] },
  { background: true },
  { messages: [{ content: [{ type: 'image_url', image_url: { url: 'https://example.com/?data' } }] }] },
  { input: [{ output: [{ type: 'input_file', file_url: 'https://example.com/a.pdf' }] }] },
  { messages: [{ content: [{ content: [{ source: { type: 'url', url: 'https://example.com' } }] }] }] },
  { messages: [{ content: [{ type: 'document_url', document_url: 'https://example.com/a.pdf' }] }] },
  { messages: [{ content: [{ type: 'file', file: { file_data: 'https://example.com/a.pdf' } }] }] },
  { messages: [{ content: [{ type: 'input_audio', input_audio: { data: 'https://example.com/a.mp3' } }] }] },
  { messages: [{ content: [{ type: 'video', video: ['https://example.com/a.jpg'] }] }] },
  { messages: [{ content: [{ type: 'web_fetch_result', content: { source: { url: 'https://a.test' } } }] }] },
  { Messages: [{ content: 'text' }] },
  { extra_body: { google: { cached_content: 'cachedContents/1' } } },
  { enable_search: true },
  { dataSources: [{ type: 'AzureCognitiveSearch' }] },
  { agent_reference: { name: 'stored' } },
  { preset: 'stored' },
])('finds one in %j', (body) => {
  expect(powersOf(body)).not.toEqual([]);
});

it.each<JsonObject>([
  { tools: [{ type: 'function', function: { name: 'web_search' } }, { type: 'custom' }] },
  { tools: [{ name: 'lookup', input_schema: {} }, { type: 'bash_20250124' }] },
  { tools: [{ type: 'shell', environment: { type: 'local' } }] },
  { input: 'tools', tools: null, background: false, mcp_servers: [], messages: [{ content: 'text' }] },
  { messages: [{ content: [{ type: 'image_url', image_url: { url: 'data:image/png;base64,AA==' } }] }] },
  { messages: [{ content: [{ type: 'tool_use', input: { url: 'https://example.com' } }] }] },
  { messages: [{ content: [{ content: [{ type: 'web_search_result', url: 'https://example.com' }] }] }] },
  { messages: [{ content: [{ content: { type: 'web_fetch_result', url: 'https://example.com' } }] }] },
  { messages: [{ content: [{ file: { file_data: 'JVBERi0=' } }, { input_audio: { data: 'UklGRg==' } }] }] },
  { extra_body: { google: { thinking_config: { include_thoughts: true } } } },
  { previous_response_id: 'resp_1', input: [{ type: 'item_reference', id: 'rs_1' }] },
])('lets %j through', (body) => {
  expect(powersOf(body)).toEqual([]);
});

it.each<[string, JsonObject, (string | undefined)[]]>([
  [
    'messages',
    { tools: [{ type: 'web_search_20260318' }, { type: 'advisor_20260301' }] },
    ['web_search', undefined],
  ],
  [
    'responses',
    { tools: [{ type: 'shell', environment: { network_policy: { type: 'allowlist' } } }] },
    ['code_execution', 'links'],
  ],
  [
    'images/edits',
    { prompt: 'x', background: 'auto', images: [{ image_url: 'https://example.com' }] },
    ['links'],
  ],
  ['audio/transcriptions', { file: 'https://example.com/a.mp3' }, ['links']],
  [
    ':generateContent',
    { tools: [{ functionDeclarations: [{ name: 'fileData' }], google_search: {} }] },
    ['web_search'],
  ],
  [
    ':generateContent',
    { tools: { urlContext: {}, mcpServers: [{}] }, cached_content: 'c' },
    ['web_fetch', undefined, undefined],
  ],
  [
    ':generateContent',
    { contents: [{ parts: [{ functionCall: { args: { tools: [1], fileData: {} } } }] }] },
    [],
  ],
  [
    ':countTokens',
    { generateContentRequest: { contents: { parts: { file_data: { file_uri: 'x' } } } } },
    ['links'],
  ],
])('names what would grant %s %j', (endpoint, body, names) => {
  expect(powersOf(body, endpoint).map(({ tool }) => tool)).toEqual(names);
});
