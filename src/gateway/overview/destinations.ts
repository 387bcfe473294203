import { textOf, type ProjectGraph, type Provider, type Tool } from '../../projects/index.js';
import type { Destination } from './overview.graphql.js';

/** Where calls go: the tools, and then the providers of models. A secret stays a reference, as it was written. */
export function listDestinations({ tools, providers }: ProjectGraph): Destination[] {
  return [
    ...Object.entries(tools).map(([name, tool]) => ({
      name,
      isProvider: false,
      type: tool.type,
      passHeaders: [],
      ...ofTool(tool),
    })),
    ...Object.entries(providers).map(([name, provider]) => ({
      name,
      isProvider: true,
      type: provider.type,
      passHeaders: [],
      ...ofProvider(provider),
    })),
  ];
}

function ofTool(tool: Tool): Partial<Destination> {
  switch (tool.type) {
    case 'http': {
      const { baseUrl, alias, auth, passHeaders = [] } = tool.http;
      return { address: textOf(baseUrl), alias, auth: auth?.type, passHeaders };
    }
    case 'web':
      return { address: tool.web.hosts.join(', ') };
    case 'mcp':
      return { address: textOf(tool.mcp.url) };
    case 'postgres':
      return { address: tool.postgres.url };
    case 'mock':
      return {};
  }
}

function ofProvider(provider: Provider): Partial<Destination> {
  if (provider.type === 'mock') return {};
  const { baseUrl, alias, passHeaders = [] } = provider;
  return { address: textOf(baseUrl), alias, passHeaders };
}
