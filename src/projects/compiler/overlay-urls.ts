import type { z } from 'zod';
import { closedObject } from '../../platform/pure.js';
import type { Provider, Template, Tool } from '../graph/graph.js';
import { textOf } from '../graph/templates.js';
import * as field from './fields.js';
import { databaseUrl } from './postgres-fields.js';

/** An overlay says where a tool is, in the tool's own words. What may be done there stays as it is. */
export const toolOverride = field.section({
  http: closedObject({
    baseUrl: field.url.optional(),
    alias: field.alias.optional(),
    auth: closedObject({ tokenUrl: field.url }).optional(),
  }).optional(),
  mcp: closedObject({ url: field.url }).optional(),
  postgres: closedObject({ url: databaseUrl }).optional(),
});
export const providerOverride = closedObject({ baseUrl: field.url, alias: field.alias.optional() });

export type ToolOverride = z.output<typeof toolOverride>;
export type ProviderOverride = z.output<typeof providerOverride>;

export function movedTool(tool: Tool, { http, mcp, postgres }: ToolOverride = {}): Tool {
  if (tool.type === 'http' && http) {
    const { auth } = tool.http;
    return {
      ...tool,
      http: {
        ...tool.http,
        ...(http.baseUrl && aliasOnceMoved(tool.http)),
        ...http,
        auth: auth?.type === 'oauth2' ? { ...auth, ...http.auth } : auth,
      },
    };
  }
  if (tool.type === 'mcp' && mcp) return { ...tool, mcp: { ...tool.mcp, ...mcp } };
  if (tool.type === 'postgres' && postgres) return { ...tool, postgres: { ...tool.postgres, ...postgres } };
  return tool;
}

export function movedProvider(provider: Provider, override?: ProviderOverride): Provider {
  return provider.type === 'mock' || !override
    ? provider
    : { ...provider, ...aliasOnceMoved(provider), ...override };
}

/** The agents' code is the same in every environment, so the address that it knows goes on leading there. */
function aliasOnceMoved({ baseUrl, alias }: { baseUrl: Template; alias?: string }): { alias?: string } {
  return { alias: alias ?? field.alias.safeParse(textOf(baseUrl).split('?')[0]).data };
}

/** The parts of an override that would change nothing, each with the reason. */
export function* idleOverrides(tool: Tool, override: ToolOverride): Generator<[string[], string]> {
  for (const key of Object.keys(override)) {
    if (key !== tool.type) yield [[key], `This does nothing for a tool of type ${tool.type}. Remove it.`];
  }
  if (tool.type === 'http' && override.http?.auth && tool.http.auth?.type !== 'oauth2')
    yield [['http', 'auth'], 'This does nothing for a tool without oauth2. Remove it.'];
}
