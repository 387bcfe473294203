import { canonicalJson, DomainError, type JsonObject } from '../../platform/pure.js';
import { projectPath } from '../compiler/project-files.js';
import type { SchemaRef } from '../graph/graph.js';
import { valueAt } from '../graph/references.js';
import { draftOf, type Draft } from './drafts.js';
import {
  isObjectSchema,
  isSchema,
  keysOf,
  mapSubschemas,
  subschemasOf,
  without,
  type Schema,
} from './subschemas.js';

const MAX_SUBSCHEMAS = 10_000;
/** A run's worker links on its event loop, so this bounds what that takes. */
const MAX_VISITED = 100_000;
/** The project's root. The extra folder lets a `..` too many show, where a URL would swallow it. */
const ROOT = 'file:///project/';
/** Linking leaves these with no meaning. `$async` would make Ajv answer with a promise, which is truthy. */
const DROPPED = new Set(
  '$id id $schema $anchor $dynamicAnchor $recursiveAnchor $defs definitions $async'.split(' '),
);

/** Gives the parsed schema file at a path from the project's root. */
export type ReadSchema = (path: string, draft?: Draft) => Schema | undefined;

export interface Linked {
  /** Each `$ref` in it is `#` or `#/$defs/<name>`. */
  document: Schema;
  draft: Draft;
  /** How many subschemas were looked through to link it. */
  visited: number;
}

/** Where a schema stands: the URI that its `$id` gives it, and the file that it is in. */
interface Scope {
  base: string;
  file: string;
}

/**
 * Makes one document of a schema and all that it refers to. Null when its own file is not there.
 * Ajv follows references but gives no such document, which models, MCP clients and plans all need. A model loop's
 * prompts hold it, so with any other layout or names, a suspended run would no longer match its journal.
 */
export function link(ref: SchemaRef, read: ReadSchema): Linked | null {
  const path = typeof ref === 'string' ? projectPath(ref) : '';
  const root = typeof ref !== 'string' ? ref : path === null ? undefined : read(path);
  if (root === undefined) return null;
  return new Linker(root, read).link(ROOT + (path ?? '').split('/').map(encodeURIComponent).join('/'));
}

const texts = new WeakMap<Linked, string>();

/** Equal for two schemas that say the same in the same draft. */
export function textOf(linked: Linked): string {
  const text = texts.get(linked) ?? canonicalJson([linked.draft.name, linked.document]);
  texts.set(linked, text);
  return text;
}

export function linkedFrom(text: string): Pick<Linked, 'document' | 'draft'> {
  const [name, document] = JSON.parse(text) as [string, Schema];
  return { document, draft: draftOf({ $schema: `https://json-schema.org/${name}/schema` }) };
}

const invalid = (message: string): DomainError => new DomainError('SCHEMA_INVALID', message);

class Linker {
  private readonly draft: Draft;
  private readonly byUri = new Map<string, Schema>();
  private readonly scopes = new Map<JsonObject, Scope>();
  private readonly names = new Map<Schema, string>();
  private readonly namesTaken = new Set<string>();
  private size = 0;
  private visited = 0;

  constructor(
    private readonly root: Schema,
    private readonly read: ReadSchema,
  ) {
    this.draft = draftOf(root);
  }

  link(file: string): Linked {
    this.addFile(file, this.root);
    const top = this.copy(this.root);
    const definitions: [string, Schema][] = [];
    // Copying one target may name further ones, which this loop then reaches too.
    for (const [target, name] of this.names) definitions.push([name, this.copy(target)]);
    const document =
      isObjectSchema(top) && definitions.length > 0
        ? { ...top, $defs: Object.fromEntries(definitions) }
        : top;
    return { document, draft: this.draft, visited: this.visited };
  }

  private addFile(file: string, schema: Schema): void {
    this.byUri.set(file, schema);
    this.index(schema, { base: file, file });
  }

  private index(schema: Schema, outer: Scope): void {
    if (++this.visited > MAX_VISITED)
      throw new DomainError(
        'LIMIT_EXCEEDED',
        `The files that it refers to hold more than ${MAX_VISITED} schemas.`,
      );
    if (!isObjectSchema(schema) || this.scopes.has(schema)) return;
    const id = this.draft.name === 'draft-04' ? schema.id : schema.$id;
    const [base, fragment] = (typeof id === 'string' && resolve(id, outer.base)) || [outer.base, ''];
    if (!this.byUri.has(base)) this.byUri.set(base, schema);
    for (const anchor of [fragment, schema.$anchor, schema.$dynamicAnchor]) {
      if (anchor && typeof anchor === 'string') this.byUri.set(`${base}#${anchor}`, schema);
    }
    const scope = base === outer.base ? outer : { base, file: outer.file };
    this.scopes.set(schema, scope);
    for (const inner of subschemasOf(schema)) this.index(inner, scope);
  }

  private copy(schema: Schema): Schema {
    if (++this.size > MAX_SUBSCHEMAS)
      throw new DomainError('LIMIT_EXCEEDED', `It is made of more than ${MAX_SUBSCHEMAS} schemas.`);
    if (!isObjectSchema(schema)) return schema;
    if ('$dynamicRef' in schema || '$recursiveRef' in schema)
      throw invalid('Dynamic references are not supported. Use "$ref".');
    const { $ref } = schema;
    const reference = typeof $ref === 'string' ? { $ref: this.pointerTo($ref, schema) } : undefined;
    if (reference && this.draft.refStandsAlone) return reference;
    return { ...mapSubschemas(without(schema, DROPPED), (inner) => this.copy(inner)), ...reference };
  }

  private pointerTo(ref: string, from: JsonObject): string {
    const target = this.find(ref, this.scopes.get(from) ?? { base: ROOT, file: ROOT });
    if (target === this.root) return '#';
    if (!this.names.has(target)) {
      const stem =
        /[\w-]{1,40}(?=(\.json)?#?$)/.exec(ref.slice(-50).replace(/\.json#?$/, ''))?.[0] ?? 'schema';
      const name = this.namesTaken.has(stem) || stem === '__proto__' ? `${stem}.${this.names.size}` : stem;
      this.namesTaken.add(name);
      this.names.set(target, name);
    }
    return `#/$defs/${this.names.get(target)}`;
  }

  /**
   * A file's neighbour is found by its relative path, even when an `$id` says that the file lives on the
   * web.
   */
  private find(ref: string, scope: Scope): Schema {
    for (const base of [scope.base, scope.file]) {
      const [uri, fragment] = resolve(ref, base) ?? ['', ''];
      const resource = this.byUri.get(uri) ?? this.load(uri);
      if (resource === undefined) continue;
      const own = (isObjectSchema(resource) && this.scopes.get(resource)) || scope;
      const target = /^(\/|$)/.test(fragment)
        ? valueAt(resource, keysOf(fragment))
        : this.byUri.get(`${own.base}#${fragment}`);
      if (!isSchema(target)) break;
      this.index(target, own);
      return target;
    }
    throw invalid(`The "$ref" to "${ref}" leads to no schema in the project. Nothing is ever fetched.`);
  }

  private load(uri: string): Schema | undefined {
    const path = uri.startsWith(ROOT) ? projectPath(decoded(uri.slice(ROOT.length))) : null;
    const schema = path === null ? undefined : this.read(path, this.draft);
    if (schema === undefined) return undefined;
    if (draftOf(schema, this.draft) !== this.draft)
      throw invalid(`It refers to ${path}, which names another draft.`);
    this.addFile(uri, schema);
    return schema;
  }
}

/** The absolute URI and the fragment of a reference. */
function resolve(ref: string, base: string): [string, string] | null {
  const [address = '', ...fragment] = ref.split('#');
  if (address && !URL.canParse(address, base)) return null;
  return [address ? new URL(address, base).href : base, decoded(fragment.join('#'))];
}

function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
