import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { valueAt, type VendorTool } from '../../projects/index.js';
import type { Endpoint } from './endpoints.js';

/** Something in a model request that would have the vendor act on the agent's behalf. */
export interface Power {
  /** As a denial names it. */
  what: string;
  /** The name that grants it. Without one, nothing does. */
  tool?: VendorTool;
  /** This form of the tool is priced apart from the one in the published list. */
  isUnlisted?: boolean;
}

export type GrantedPower = Power & { tool: VendorTool };

type Kind = Omit<Power, 'what'>;

/** The kinds of tool that a model only asks for, and that the agent itself carries out. */
const CLIENT_TOOL =
  /^(function|custom|namespace|local_shell|apply_patch|computer|computer_use_preview|(bash|text_editor|memory|computer|computer_toolset|browser_toolset|wait)_\d{8})$/;

const TOOL_TYPES: [RegExp, Kind][] = [
  [/^web_search_preview(_[\d_]+)?$/, { tool: 'web_search', isUnlisted: true }],
  [/^web_search(_[\d_]+)?$/, { tool: 'web_search' }],
  [/^web_fetch_\d{8}$/, { tool: 'web_fetch' }],
  [/^(code_interpreter|shell|programmatic_tool_calling|code_execution_\d{8})$/, { tool: 'code_execution' }],
  [/^file_search$/, { tool: 'file_search' }],
  [/^image_generation$/, { tool: 'image_generation' }],
  [/^tool_search(_tool_\w+)?$/, { tool: 'tool_search' }],
];

/** Those without a name bring in another model or a server's side effects, or work where cost cannot be counted. */
const FIELDS = new Map<string, Kind>([
  ['web_search_options', { tool: 'web_search', isUnlisted: true }],
  ['enable_search', { tool: 'web_search', isUnlisted: true }],
  ['container', { tool: 'code_execution' }],
  ...[
    'mcp_servers',
    'prompt',
    'background',
    'fallbacks',
    'models',
    'plugins',
    'search_parameters',
    'data_sources',
    'datasources',
    'agent',
    'agent_reference',
    'preset',
  ].map((name): [string, Kind] => [name, {}]),
]);
/** For images, audio and plain completions, these two are the text to go by and what lies behind a picture. */
const PLAIN_FIELDS = ['prompt', 'background'];

/** By the key of a tool, in lower case and with no `_`, since Gemini takes each name in two spellings. */
const GEMINI_TOOLS = new Map<string, Kind | null>([
  ['functiondeclarations', null],
  ['computeruse', null],
  ['googlesearch', { tool: 'web_search' }],
  ['googlesearchretrieval', { tool: 'web_search' }],
  ['urlcontext', { tool: 'web_fetch' }],
  ['codeexecution', { tool: 'code_execution' }],
  ['filesearch', { tool: 'file_search' }],
]);

const LINK = /^((image|file|audio|video|document)_)?url$/i;
/** These are meant for bytes, but some compatible servers fetch a URL that stands there. */
const BYTES = /^(file|file_data|image|audio|video)$/i;
const HOLDS_MEDIA = /^(content|output|source|file|images?|mask|(image|file|audio|video|document)_url)$/i;
/** What Anthropic has found, which the next turn has to send back. Its `url` is only a label. */
const FOUND: unknown[] = ['web_search_result', 'web_fetch_result'];
const SEARCHES_UNASKED = /\bgpt-.*-search-(preview|api)/;
const A_LINK: Power = { what: 'a link to an image or a file, in place of its bytes', tool: 'links' };

export const listOf = (value: Json | undefined): Json[] =>
  value === undefined || value === null ? [] : [value].flat();

/** Some models search at every request. The grant of such a model names its search, which is billed like any other. */
export function withOwnSearch(modelId: string, powers: GrantedPower[]): GrantedPower[] {
  if (!SEARCHES_UNASKED.test(modelId) || powers.some(({ tool }) => tool === 'web_search')) return powers;
  return [...powers, { what: `the search of ${modelId}`, tool: 'web_search', isUnlisted: true }];
}

export function powersIn(endpoint: Endpoint, body: JsonObject): Power[] {
  if (endpoint.api === 'gemini') return geminiPowersIn(body);
  const isPlain = /^(audio|images|completions)/.test(endpoint.name);
  const fields = Object.keys(body).flatMap((name): Power[] => {
    // Some compatible servers read field names in any case.
    const lower = name.toLowerCase();
    const isDisguised =
      /^(model|tools|n|stream|stream_options|system|messages|input)$/.test(lower) && name !== lower;
    const kind = isDisguised ? {} : isPlain && PLAIN_FIELDS.includes(lower) ? undefined : FIELDS.get(lower);
    return kind && listOf(body[name]).some(Boolean) ? [{ what: `"${name}"`, ...kind }] : [];
  });
  const isLinked = hasLink(isPlain ? body : [body.system ?? null, body.messages ?? null, body.input ?? null]);
  // Gemini's OpenAI-compatible API takes Gemini's own settings here.
  const ofGemini = geminiPowersIn([body.google ?? null, valueAt(body, ['extra_body', 'google']) ?? null]);
  return [...fields, ...(isLinked ? [A_LINK] : []), ...toolsIn(body).flatMap(powerOfTool), ...ofGemini];
}

const isUrl = (value: Json | undefined): boolean =>
  listOf(value).some((each) => typeof each === 'string' && /^\s*(?!data:)\w+:/i.test(each));

/** The vendor would fetch it, which could carry data to any host. A tool call's own arguments are only text. */
function hasLink(part: Json | undefined): boolean {
  if (!isRecord(part)) return Array.isArray(part) && part.some(hasLink);
  if (FOUND.includes(part.type)) return hasLink({ ...part, type: null, url: null });
  return Object.entries(part).some(([name, value]) => {
    if (LINK.test(name) && typeof value === 'string') return !value.startsWith('data:');
    if (name === 'input_audio') return isUrl(valueAt(value, ['data']));
    return (BYTES.test(name) && isUrl(value)) || (HOLDS_MEDIA.test(name) && hasLink(value));
  });
}

/** A conversation can add tools too: OpenAI's by an input item, and Anthropic's by a content block. */
function toolsIn(body: JsonObject): Json[] {
  const items = listOf(body.input).filter((item) => valueAt(item, ['type']) !== 'mcp_list_tools');
  const blocks = [
    ...listOf(body.system),
    ...listOf(body.messages).flatMap((each) => listOf(valueAt(each, ['content']))),
  ];
  const withMembers = (holder: Json): Json[] =>
    listOf(valueAt(holder, ['tools'])).flatMap((tool) => [tool, ...withMembers(tool)]);
  return [
    ...[body, ...listOf(body.extra_body), ...items].flatMap(withMembers),
    ...blocks.flatMap((block) => listOf(valueAt(block, ['tool', 'definition']))),
  ];
}

function powerOfTool(tool: Json): Power[] {
  if (runsInTheAgent(tool)) return [];
  const type = valueAt(tool, ['type']) ?? null;
  const [, kind] = TOOL_TYPES.find(([pattern]) => typeof type === 'string' && pattern.test(type)) ?? [];
  const power = { what: `a tool of type ${JSON.stringify(type).slice(0, 80)}`, ...kind };
  // OpenAI's containers can be given a network, and its image tool a mask to fetch.
  const policies = ['container', 'environment'].map((key) => valueAt(tool, [key, 'network_policy', 'type']));
  const isOnline = policies.some((policy) => policy && policy !== 'disabled');
  return isOnline || hasLink(valueAt(tool, ['input_image_mask']))
    ? [power, { what: `${power.what} that reaches the web`, tool: 'links' }]
    : [power];
}

function runsInTheAgent(tool: Json): boolean {
  if (!isRecord(tool)) return false;
  const type = tool.type ?? ('input_schema' in tool ? 'custom' : null);
  if (type === 'shell') return valueAt(tool, ['environment', 'type']) === 'local';
  if (type === 'tool_search') return tool.execution === 'client';
  return typeof type === 'string' && CLIENT_TOOL.test(type);
}

const folded = (name: string): string => name.replaceAll('_', '').toLowerCase();

/** A request to count tokens or to embed holds further requests, so the whole body is searched. */
function geminiPowersIn(part: Json | undefined): Power[] {
  if (!isRecord(part)) return Array.isArray(part) ? part.flatMap(geminiPowersIn) : [];
  return Object.entries(part).flatMap(([key, value]): Power[] => {
    const name = folded(key);
    // These hold the agent's own data and schemas, in which any word may stand.
    if (value === null || /^(args|response|generationconfig|labels|partmetadata)$/.test(name)) return [];
    if (name === 'filedata') return [A_LINK];
    if (name === 'cachedcontent') return [{ what: `"${key}"` }];
    if (name !== 'tools') return geminiPowersIn(value);
    return listOf(value)
      .flatMap((tool) => Object.entries(isRecord(tool) ? tool : { '?': tool }))
      .filter(([kind, settings]) => settings !== null && GEMINI_TOOLS.get(folded(kind)) !== null)
      .map(([kind]) => ({
        what: `the tool ${JSON.stringify(kind.slice(0, 80))}`,
        ...GEMINI_TOOLS.get(folded(kind)),
      }));
  });
}
