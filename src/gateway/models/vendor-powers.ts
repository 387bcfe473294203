import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { valueAt } from '../../projects/index.js';

/** The kinds of tool that a model only asks for, and that the agent itself carries out. Others are refused. */
const CLIENT_TOOL =
  /^(function|custom|namespace|local_shell|apply_patch|computer|computer_use_preview|(bash|text_editor|memory|computer|computer_toolset|browser_toolset|wait)_\d{8})$/;

/** Each brings in a vendor's tools or another model, or has work go on where its cost cannot be counted. */
const FIELDS = [
  'mcp_servers',
  'web_search_options',
  'container',
  'prompt',
  'background',
  'fallbacks',
  'models',
  'plugins',
  'search_parameters',
  'data_sources',
];

const LINK = /^((image|file|audio|video)_)?url$/i;
const HOLDS_MEDIA = /^(content|output|source|file|(image|file|audio|video)_url)$/i;

const listOf = (value: Json | undefined): Json[] =>
  value === undefined || value === null ? [] : [value].flat();

/** Names the first thing in a model request that would have the vendor act on the agent's behalf. */
export function findVendorPower(body: JsonObject): string | null {
  // Some compatible servers read field names in any case.
  const field = Object.keys(body).find(
    (name) =>
      listOf(body[name]).some(Boolean) &&
      (FIELDS.includes(name.toLowerCase()) || (/^(model|tools)$/i.test(name) && name !== name.toLowerCase())),
  );
  if (field !== undefined) return `"${field}"`;
  if ([body.system, body.messages, body.input].some((part) => hasLink(part)))
    return 'a link to an image or a file, in place of its bytes';
  const tool = toolsIn(body).find((each) => !runsInTheAgent(each));
  return tool === undefined
    ? null
    : `a tool of type ${JSON.stringify(valueAt(tool, ['type']) ?? null).slice(0, 80)}`;
}

/** The vendor would fetch it, which could carry data to any host. A tool call's own arguments are only text. */
function hasLink(part: Json | undefined): boolean {
  if (!isRecord(part)) return Array.isArray(part) && part.some(hasLink);
  return Object.entries(part).some(([name, value]) =>
    typeof value === 'string'
      ? LINK.test(name) && !value.startsWith('data:')
      : HOLDS_MEDIA.test(name) && hasLink(value),
  );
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
    ...[body, ...items].flatMap(withMembers),
    ...blocks.flatMap((block) => listOf(valueAt(block, ['tool', 'definition']))),
  ];
}

function runsInTheAgent(tool: Json): boolean {
  if (!isRecord(tool)) return false;
  const type = tool.type ?? ('input_schema' in tool ? 'custom' : null);
  if (type === 'shell') return valueAt(tool, ['environment', 'type']) === 'local';
  if (type === 'tool_search') return tool.execution === 'client';
  return typeof type === 'string' && CLIENT_TOOL.test(type);
}
