import type { ProjectGraph, SchemaRef, Template } from './graph.js';

export type Kind = 'Project' | 'Agent' | 'Tool' | 'Policy' | 'Workflow' | 'Environment';

/** A place in the graph: a resource, and the keys below its `spec`. */
export interface Site {
  kind: Kind;
  name: string;
  path: PropertyKey[];
}

export function describeSite({ kind, name, path }: Site): string {
  return path.length > 0 ? `${kind} "${name}", ${path.map(String).join('.')}` : `${kind} "${name}"`;
}

export interface TemplateSite extends Site {
  template: Template;
  role: 'url' | 'header' | 'apiKey';
}

/** Every value in which a secret may be named. */
export function* templateSites(graph: ProjectGraph): Generator<TemplateSite> {
  for (const [namespace, provider] of Object.entries(graph.providers)) {
    if (provider.type === 'mock') continue;
    const at = (key: string): Site => ({
      kind: 'Project',
      name: graph.name,
      path: ['providers', 'models', namespace, key],
    });
    yield { ...at('baseUrl'), role: 'url', template: provider.baseUrl };
    if (provider.apiKeyFrom) yield { ...at('apiKeyFrom'), role: 'apiKey', template: provider.apiKeyFrom };
  }
  for (const [name, tool] of Object.entries(graph.tools)) {
    const at = (...keys: string[]): Site => ({ kind: 'Tool', name, path: [tool.type, ...keys] });
    if (tool.type === 'http') yield { ...at('baseUrl'), role: 'url', template: tool.http.baseUrl };
    else if (tool.type === 'mcp') yield { ...at('url'), role: 'url', template: tool.mcp.url };
    else continue;
    for (const [header, template] of Object.entries((tool.type === 'http' ? tool.http : tool.mcp).headers)) {
      yield { ...at('headers', header), role: 'header', template };
    }
  }
}

export interface SchemaSite extends Site {
  ref: SchemaRef;
}

/** Every schema that the graph names or holds. */
export function* schemaSites(graph: ProjectGraph): Generator<SchemaSite> {
  function* at(kind: Kind, name: string, path: string[], ref?: SchemaRef): Generator<SchemaSite> {
    if (ref !== undefined) yield { kind, name, path: [...path, 'schema'], ref };
  }
  for (const [name, { input, output }] of Object.entries(graph.agents)) {
    yield* at('Agent', name, ['input'], input?.schema);
    yield* at('Agent', name, ['output'], output?.schema);
  }
  for (const [name, { input }] of Object.entries(graph.workflows))
    yield* at('Workflow', name, ['input'], input?.schema);
  for (const [name, { operations = {} }] of Object.entries(graph.tools)) {
    for (const [operation, { schema }] of Object.entries(operations)) {
      yield* at('Tool', name, ['operations', operation], schema);
    }
  }
}
