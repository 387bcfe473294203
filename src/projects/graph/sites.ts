import type { HttpAuth, ProjectGraph, Provider, SchemaRef, Template, Tool } from './graph.js';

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

export interface TemplateField {
  /** The keys that lead to it from its tool or provider. */
  path: string[];
  role: 'url' | 'header' | 'credential';
  template: Template;
}

const CREDENTIALS: { [Auth in HttpAuth as Auth['type']]: (keyof Auth)[] } = {
  basic: ['username', 'password'],
  oauth2: ['clientId', 'clientSecret', 'refreshToken'],
  awsSigV4: ['accessKeyId', 'secretAccessKey', 'sessionToken'],
  githubApp: ['appId', 'installationId', 'privateKey'],
};

/** The one list of where a secret may be named. A plan's warnings and the gateway's masking both go by it. */
export function* templatesOf(callee: Tool | Provider): Generator<TemplateField> {
  if ('baseUrl' in callee) {
    yield { path: ['baseUrl'], role: 'url', template: callee.baseUrl };
    if (callee.apiKeyFrom) yield { path: ['apiKeyFrom'], role: 'credential', template: callee.apiKeyFrom };
    for (const [header, template] of Object.entries(callee.headers ?? {}))
      yield { path: ['headers', header], role: 'header', template };
    return;
  }
  if (callee.type === 'postgres' && callee.postgres.password)
    yield { path: ['postgres', 'password'], role: 'credential', template: callee.postgres.password };
  if (callee.type === 'http' && callee.http.auth) yield* templatesOfAuth(callee.http.auth);
  if (callee.type === 'http') yield { path: ['http', 'baseUrl'], role: 'url', template: callee.http.baseUrl };
  else if (callee.type === 'mcp') yield { path: ['mcp', 'url'], role: 'url', template: callee.mcp.url };
  else return;
  for (const [header, template] of Object.entries(
    (callee.type === 'http' ? callee.http : callee.mcp).headers,
  ))
    yield { path: [callee.type, 'headers', header], role: 'header', template };
}

function* templatesOfAuth(auth: HttpAuth): Generator<TemplateField> {
  const at = ['http', 'auth'];
  const fields: Partial<Record<string, unknown>> = { ...auth };
  for (const key of CREDENTIALS[auth.type])
    if (fields[key]) yield { path: [...at, key], role: 'credential', template: fields[key] as Template };
  if (auth.type !== 'oauth2') return;
  yield { path: [...at, 'tokenUrl'], role: 'url', template: auth.tokenUrl };
  for (const [name, template] of Object.entries(auth.params))
    yield { path: [...at, 'params', name], role: 'credential', template };
}

/** Every value of the graph in which a secret may be named. */
export function* templateSites(graph: ProjectGraph): Generator<Site & TemplateField> {
  for (const [namespace, provider] of Object.entries(graph.providers)) {
    for (const { path, ...field } of templatesOf(provider))
      yield {
        kind: 'Project',
        name: graph.name,
        path: ['providers', 'models', namespace, ...path],
        ...field,
      };
  }
  for (const [name, tool] of Object.entries(graph.tools))
    for (const field of templatesOf(tool)) yield { kind: 'Tool', name, ...field };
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
