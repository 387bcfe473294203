import type { z } from 'zod';
import { closedObject } from '../../platform/pure.js';
import type { Provider, Tool } from '../graph/graph.js';
import * as field from './fields.js';
import { databaseUrl } from './postgres-fields.js';

/** An overlay says where a tool is, in the tool's own words. What may be done there stays as it is. */
export const toolOverride = field.section({
  http: closedObject({ baseUrl: field.url.optional() }).optional(),
  mcp: closedObject({ url: field.url }).optional(),
  postgres: closedObject({ url: databaseUrl }).optional(),
});
export const providerOverride = closedObject({ baseUrl: field.url });

export type ToolOverride = z.output<typeof toolOverride>;
export type ProviderOverride = z.output<typeof providerOverride>;

export function movedTool(tool: Tool, { http, mcp, postgres }: ToolOverride = {}): Tool {
  if (tool.type === 'http' && http) return { ...tool, http: { ...tool.http, ...http } };
  if (tool.type === 'mcp' && mcp) return { ...tool, mcp: { ...tool.mcp, ...mcp } };
  if (tool.type === 'postgres' && postgres) return { ...tool, postgres: { ...tool.postgres, ...postgres } };
  return tool;
}

export function movedProvider(provider: Provider, override?: ProviderOverride): Provider {
  return provider.type === 'mock' ? provider : { ...provider, ...override };
}

/** The parts of an override that would change nothing, each with the reason. */
export function* idleOverrides(tool: Tool, override: ToolOverride): Generator<[string[], string]> {
  for (const key of Object.keys(override)) {
    if (key !== tool.type) yield [[key], `This does nothing for a tool of type ${tool.type}. Remove it.`];
  }
}
