import { parse, YAMLParseError } from 'yaml';
import {
  DomainError,
  isRecord,
  messageOf,
  unseenFaultIn,
  type Json,
  type JsonObject,
} from '../../platform/pure.js';
import { HTTP_METHODS, type HttpMethod } from '../graph/graph.js';
import { valueAt } from '../graph/references.js';

const MAX_HOPS = 32;
const PLACES = ['path', 'query', 'header', 'cookie'];

/** One method of one path. */
export interface Endpoint {
  /** Its `operationId`, or else its method and path. */
  id: string;
  method: HttpMethod;
  path: string;
  spec: JsonObject;
  /** What it shares with the path's other methods. */
  shared: JsonObject;
}

export const objectOf = (value: Json | undefined): JsonObject => (isRecord(value) ? value : {});
export const listOf = (value: Json | undefined): Json[] => (Array.isArray(value) ? value : []);
export const textIn = (value: Json | undefined): string => (typeof value === 'string' ? value : '');

export const unusable = (message: string): DomainError => new DomainError('OPENAPI_INVALID', message);

/** An OpenAPI 3.0 or 3.1 file. Only the parts that are asked for are looked at, since some have many megabytes. */
export class Description {
  readonly root: JsonObject;
  readonly endpoints: Endpoint[];

  constructor(text: string, file: string) {
    this.root = objectOf(parseText(text, file));
    const problem = findVersionProblem(this.root);
    if (problem) throw new DomainError('OPENAPI_INVALID', problem, { file });
    this.endpoints = Object.entries(objectOf(this.root.paths)).flatMap(([path, item]) => {
      const shared = path.startsWith('x-') ? {} : this.resolve(item);
      return HTTP_METHODS.flatMap((method) => {
        const given = shared[method.toLowerCase()];
        const spec = objectOf(given);
        return given
          ? { id: textIn(spec.operationId) || `${method} ${path}`, method, path, spec, shared }
          : [];
      });
    });
    if (this.endpoints.length === 0)
      throw new DomainError('OPENAPI_INVALID', 'It describes no operation under "paths".', { file });
  }

  /** The object itself, or the one that its `$ref` leads to. */
  resolve(value: Json | undefined): JsonObject {
    let object = objectOf(value);
    for (let hops = 0; typeof object.$ref === 'string'; hops++) {
      if (hops === MAX_HOPS) throw unusable(`The reference ${object.$ref} goes round in a circle.`);
      object = objectOf(this.target(object.$ref));
    }
    return object;
  }

  target(ref: string): Json {
    if (!ref.startsWith('#')) {
      throw unusable(
        `It refers to another file, ${ref}, and nothing is fetched. Join the files first, as \`redocly bundle\` does.`,
      );
    }
    const keys = ref.split('/').slice(1);
    const found = valueAt(
      this.root,
      keys.map((key) => unescaped(key).replaceAll('~1', '/').replaceAll('~0', '~')),
    );
    if (found === undefined || keys.length === 0) throw unusable(`The reference ${ref} leads nowhere.`);
    return found;
  }

  /** An operation's own parameter takes the place of its path's. */
  parametersOf({ shared, spec }: Endpoint): JsonObject[] {
    const all = [...listOf(shared.parameters), ...listOf(spec.parameters)].map((each) => this.resolve(each));
    const stray = all.find((each) => !textIn(each.name) || !PLACES.includes(textIn(each.in)));
    if (stray)
      throw unusable(
        `The parameter "${textIn(stray.name)}" needs a name, and "in" as one of: ${PLACES.join(', ')}.`,
      );
    return [...new Map(all.map((each) => [`${textIn(each.in)} ${textIn(each.name)}`, each])).values()];
  }

  /** The first server that is named for it, with its variables at their defaults. Empty when there is none. */
  serverOf(endpoint?: Endpoint): string {
    const [first] = [endpoint?.spec, endpoint?.shared, this.root].flatMap((holder) =>
      listOf(holder?.servers),
    );
    const { url, variables } = objectOf(first);
    return textIn(url)
      .replace(/\{([^{}]*)\}/g, (whole, name: string) => {
        const value = objectOf(objectOf(variables)[name]).default;
        return typeof value === 'string' || typeof value === 'number' ? `${value}` : whole;
      })
      .replace(/\/$/, '');
  }
}

const unescaped = (key: string): string =>
  new URLSearchParams(`k=${key.replace(/[+&]/g, encodeURIComponent)}`).get('k') ?? key;

function parseText(text: string, file: string): Json {
  try {
    // JSON is YAML too, but this reads a large file a hundred times as fast.
    return JSON.parse(text) as Json;
  } catch (notJson) {
    try {
      if (/^\s*\{\s*"/.test(text)) throw notJson;
      return parse(text.replace(/\r(?!\n)/g, '\n'), {
        merge: true,
        maxAliasCount: -1,
        logLevel: 'error',
      }) as Json;
    } catch (error) {
      const inYaml = error instanceof YAMLParseError ? error : undefined;
      const line = inYaml?.linePos?.[0].line;
      const problem =
        unseenFaultIn(inYaml && text.slice(inYaml.pos[0], inYaml.pos[1] + 1)) ??
        messageOf(error).split('\n')[0]?.replace(/[:.]$/, '');
      throw new DomainError('OPENAPI_INVALID', `This is neither JSON nor YAML: ${problem}.`, { file, line });
    }
  }
}

function findVersionProblem({ openapi, swagger }: JsonObject): string | undefined {
  const read = 'Pawl reads OpenAPI 3.0 and 3.1.';
  if (swagger !== undefined)
    return `This is Swagger 2. ${read} Convert it first, as \`swagger2openapi\` does.`;
  if (typeof openapi !== 'string' && typeof openapi !== 'number')
    return `This is no OpenAPI description, since it has no "openapi" field. ${read}`;
  return /^3(\.[01](\..*)?)?$/.test(`${openapi}`) ? undefined : `This is OpenAPI ${openapi}. ${read}`;
}
