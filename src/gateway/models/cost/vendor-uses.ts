import type { Json } from '../../../platform/index.js';
import { listedPriceOfUse, valueAt, type Model, type VendorTool } from '../../../projects/index.js';
import type { ModelPermit } from '../../policy/permit.js';
import type { Outcome } from './outcome.js';
import { isCount } from './token-usage.js';
import { listOf, type GrantedPower } from '../vendor-powers.js';

/** What a use looks like in an answer: the type of one of OpenAI's items, or the name in one of Anthropic's blocks. */
const USES: Partial<Record<VendorTool, RegExp>> = {
  web_search: /^web_search(_call)?$/,
  web_fetch: /^web_fetch$/,
  code_execution: /^(code_interpreter_call|shell_call|(\w+_)?code_execution)$/,
  file_search: /^file_search_call$/,
  image_generation: /^image_generation_call$/,
  tool_search: /^tool_search_\w+$/,
};

/** In US dollars. Null when neither the provider's `usdPerUse` nor the published list says. */
export function priceOfUse(model: Model, { tool, isUnlisted }: GrantedPower): number | null {
  const { provider } = model;
  if (provider.type === 'mock') return 0;
  return provider.usdPerUse?.[tool] ?? (isUnlisted ? null : listedPriceOfUse(model, tool));
}

/** How often the vendor used a tool of its own. Where the answer cannot tell, it is taken to have done so once. */
export function countUses(
  { endpoint, model }: ModelPermit,
  tool: VendorTool,
  { answer, isCut }: Outcome,
): number {
  const isSilent = isCut || tool === 'links' || endpoint.name === 'chat/completions';
  const shown = endpoint.api === 'gemini' ? groundings(model, tool, answer) : itemsOf(tool, answer);
  const reported = valueAt(answer, ['usage', 'server_tool_use', `${tool}_requests`]);
  return Math.max(isCount(reported) ? reported : shown, isSilent ? 1 : 0);
}

function itemsOf(tool: VendorTool, answer: Json): number {
  return [...listOf(valueAt(answer, ['output'])), ...listOf(valueAt(answer, ['content']))]
    .map((item) => valueAt(item, [valueAt(item, ['type']) === 'server_tool_use' ? 'name' : 'type']))
    .filter((kind) => typeof kind === 'string' && USES[tool]?.test(kind)).length;
}

/** Up to Gemini 2.5 a prompt that searches is one use. Since then each query is. */
function groundings({ id }: Model, tool: VendorTool, answer: Json): number {
  if (tool !== 'web_search') return 1;
  const queries = listOf(valueAt(answer, ['candidates'])).flatMap((candidate) =>
    listOf(valueAt(candidate, ['groundingMetadata', 'webSearchQueries'])),
  );
  return /^gemini-[12]\./.test(id) ? Math.min(1, queries.length) : queries.length;
}
