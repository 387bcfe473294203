import { Document, isScalar, visit } from 'yaml';
import { DomainError, matchesHost, suggest } from '../../platform/pure.js';
import { loadProject } from '../compiler/compile.js';
import { API_VERSION } from '../compiler/load.js';
import { shapeOf } from '../graph/routes.js';
import { templateSites } from '../graph/sites.js';
import { secretNamesIn } from '../graph/templates.js';
import { listOf, textIn, type Description, type Endpoint } from './description.js';
import { asOctokitSends, isGitHub, twinById, withRoot } from './github.js';
import { importOperation, type Imported } from './operation.js';
import { bearerOf, secretNameOf, signInOf } from './security.js';

const MAX_NAME_LENGTH = 110;

export interface ImportedTool {
  yaml: string;
  operations: string[];
  /** The secrets that it names. */
  secrets: string[];
  /** What was left out, and what the author has to see to. */
  notes: string[];
}

/** `issues/create` becomes `issues.create`, so that a family can be revoked as `tool.github.issues.*`. */
export function nameOf({ id }: Endpoint): string {
  const words = id
    .normalize('NFKD')
    .replace(/\p{M}|[{}]/gu, '')
    .replace(/^[A-Z]+ (?=\/)/, (method) => method.trim().toLowerCase());
  return (
    words
      .replaceAll('/', '.')
      .replace(/[^\w.-]+/g, '_')
      .slice(0, MAX_NAME_LENGTH)
      .replace(/^\.+|\.+$/g, '') || 'operation'
  );
}

/** A pick is an id, a name, `GET /path` or `tag:name`, in any letter case. A `*` in it stands for anything. */
export function pickEndpoints({ endpoints }: Description, picks: string[]): Endpoint[] {
  const spellingsOf = (endpoint: Endpoint): string[] => [
    endpoint.id,
    nameOf(endpoint),
    `${endpoint.method} ${endpoint.path}`,
    ...listOf(endpoint.spec.tags).map((tag) => `tag:${textIn(tag)}`),
  ];
  const spelt = endpoints.map((endpoint) => ({ endpoint, spellings: spellingsOf(endpoint) }));
  const picked = picks.flatMap((pick) => {
    const found = spelt.filter(({ spellings }) => spellings.some((spelling) => matchesHost(pick, spelling)));
    if (found.length > 0) return found.map(({ endpoint }) => endpoint);
    const advice = suggest(
      pick,
      endpoints.map(({ id }) => id),
    );
    throw new DomainError('OPERATION_NOT_FOUND', `No operation fits "${pick}". ${advice}`);
  });
  return [...new Set(picked)];
}

/** A Tool with these endpoints, which has passed the checks that `pawl validate` makes. */
export function importTool(
  description: Description,
  picked: Endpoint[],
  name: string,
  givenUrl?: string,
): ImportedTool {
  const servers = picked.map((endpoint) => description.serverOf(endpoint));
  const server = servers.find((each) => each === description.serverOf()) ?? servers[0] ?? '';
  const baseUrl = givenUrl ?? server;
  if (!/^https?:\/\/[^{}]+$/i.test(baseUrl))
    throw new DomainError(
      'INVALID_INPUT',
      `"${baseUrl}" is no whole address of a server. Give one with --base-url.`,
    );

  const { operations, notes } = importOperations(description, picked, name, server);
  if (operations.size === 0) throw new DomainError('OPENAPI_INVALID', notes.join('\n'));
  const prefix = secretNameOf(name);
  const signIn = isGitHub(description) ? bearerOf(prefix) : signInOf(description, picked, prefix, baseUrl);
  if (!signIn)
    notes.push(
      'The description has no way of signing in that Pawl knows. If one is needed, add http.headers or http.auth.',
    );
  if (/^http:/i.test(baseUrl)) notes.push('Its baseUrl is not https, so secrets would travel unencrypted.');
  const { query, headers = {}, auth } = signIn ?? {};
  const own = Object.keys(headers).map((header) => header.toLowerCase());
  const passHeaders = [...new Set([...operations.values()].flatMap((each) => each.headers))].filter(
    (each) => !own.includes(each),
  );
  const http = {
    baseUrl: query ? `${baseUrl}${baseUrl.includes('?') ? '&' : '?'}${query}` : baseUrl,
    headers: own.length > 0 ? headers : undefined,
    auth,
    passHeaders: passHeaders.length > 0 ? passHeaders : undefined,
  };
  const table = new Map([...operations].map(([key, { operation }]) => [key, operation]));
  const yaml = yamlOf('Tool', name, { type: 'http', http, operations: table });
  return { yaml, operations: [...operations.keys()], secrets: secretsOf(yaml), notes };
}

function importOperations(
  description: Description,
  picked: Endpoint[],
  tool: string,
  server: string,
): { operations: Map<string, Imported>; notes: string[] } {
  const [operations, shapes, notes] = [
    new Map<string, Imported>(),
    new Map<string, string>(),
    [] as string[],
  ];
  const add = (stem: string, imported: Imported): void => {
    const { method, path } = imported.operation;
    const twin = shapes.get(shapeOf(method, path));
    if (twin) throw new DomainError('OPENAPI_INVALID', `No request can be told from one to ${twin}.`);
    const name = operations.has(stem) ? `${stem}-${operations.size + 1}` : stem;
    shapes.set(shapeOf(method, path), name);
    operations.set(name, imported);
    notes.push(...imported.notes.map((note) => `${name}: ${note}`));
  };
  const attempt = (name: string, work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      notes.push(`${name} is left out. ${error.message}`);
    }
  };
  const onGitHub = isGitHub(description);
  for (const endpoint of onGitHub ? picked.flatMap(withRoot) : picked) {
    attempt(nameOf(endpoint), () => {
      const own = description.serverOf(endpoint);
      if (own !== server)
        throw new DomainError('OPENAPI_INVALID', `It is at ${own}, so import it as another tool.`);
      add(
        nameOf(endpoint),
        importOperation(description, onGitHub ? asOctokitSends(description, endpoint) : endpoint, tool),
      );
    });
  }
  for (const [name, imported] of onGitHub ? [...operations] : []) {
    const twin = twinById(imported);
    if (twin) attempt(`${name}.by-id`, () => add(`${name}.by-id`, twin));
  }
  return { operations, notes };
}

function yamlOf(kind: string, name: string, spec: object): string {
  const document = new Document(
    { apiVersion: API_VERSION, kind, metadata: { name }, spec },
    { aliasDuplicateObjects: false },
  );
  visit(document, { Seq: (_, list) => void (list.flow = list.items.every(isScalar)) });
  return document.toString({ lineWidth: 0, flowCollectionPadding: false });
}

function secretsOf(yaml: string): string[] {
  try {
    const { graph } = loadProject({
      'project.yaml': yamlOf('Project', 'imported', { imports: ['tool.yaml'] }),
      'tool.yaml': yaml,
    });
    return [...new Set([...templateSites(graph)].flatMap(({ template }) => secretNamesIn(template)))];
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    const advice = error.code === 'LIMIT_EXCEEDED' ? ' Pick fewer operations.' : '';
    throw new DomainError(error.code, `The tool would not be valid. ${error.faults[0]?.message}${advice}`);
  }
}
