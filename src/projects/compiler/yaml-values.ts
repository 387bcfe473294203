import { isAlias, isMap, isScalar, type Alias, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
import {
  findLossyJson,
  isRecord,
  MIB,
  type DomainError,
  type Json,
  type JsonObject,
} from '../../platform/pure.js';

export const MAX_DEPTH = 64;
export const TOO_DEEP = `Values are nested more than ${MAX_DEPTH} deep.`;
/** What the aliases of a whole project may add to it. A value weighs its text plus `NODE_WEIGHT`. */
const MAX_ALIASED_MIB = 8;
const NODE_WEIGHT = 32;

export type Refusal = (offset: number, message: string, code?: string) => DomainError;

/** Where a value is written, and where each of its members is. Far smaller than the syntax tree. */
interface Position {
  offset: number;
  members?: Map<PropertyKey, Position> | Position[];
}

export interface Value extends Position {
  value: Json;
  weight: number;
  height: number;
}

/** The offset of the value that these keys lead to, or of the nearest one above it. */
export function offsetOf({ offset, members }: Position, [key, ...rest]: readonly PropertyKey[]): number {
  if (key === undefined) return offset;
  const member = Array.isArray(members) ? members[Number(key)] : members?.get(key);
  return member ? offsetOf(member, rest) : offset;
}

/** A key that is the author's own, as in a Compose file. It is there to hold anchors. */
export const isExtension = (key: string): boolean => /^x-/i.test(key);

/** Where a value is its text, so that `1.10` does not become `1.1`: in headers, and in an agent's variables. */
function isText(path: readonly string[]): boolean {
  const [section, key] = path.slice(path[1] === 'overrides' ? 4 : 1);
  return section === 'env' || ((section === 'http' || section === 'mcp') && key === 'headers');
}

interface Anchor {
  value: Value;
  /** Set under an `x-` key, where nothing says yet whether a value is text. It is read again at each use. */
  node?: ParsedNode;
}

/** Turns the nodes of one document into JSON, and refuses whatever JSON would change. */
export class Values {
  private readonly anchors = new Map<string, Anchor>();
  private readonly followed = new Map<Alias, Anchor>();
  private readonly read = new Set<ParsedNode>();

  constructor(
    private readonly refusal: Refusal,
    private readonly aliased: { weight: number },
  ) {}

  of(node: ParsedNode | null, path: readonly string[] = []): Value {
    if (!node) return { value: null, offset: 0, weight: NODE_WEIGHT, height: 0 };
    const [offset] = node.range;
    if (isAlias(node)) return { ...this.ofAlias(node, path), offset };
    const anchor = this.read.has(node) ? undefined : node.anchor;
    if (anchor) this.anchors.delete(anchor);
    let value: Value;
    if (isScalar(node)) value = this.ofScalar(node, path);
    else value = { offset, ...(isMap(node) ? this.ofMap(node, path) : this.ofList(node.items, path)) };
    if (value.height > MAX_DEPTH) throw this.refusal(offset, TOO_DEEP, 'LIMIT_EXCEEDED');
    if (!anchor) return value;
    this.read.add(node);
    this.anchors.set(anchor, { value, node: path.some(isExtension) && !isText(path) ? node : undefined });
    return value;
  }

  private ofAlias(alias: Alias.Parsed, path: readonly string[]): Value {
    const anchor = this.followed.get(alias) ?? this.follow(alias.source, alias.range[0]);
    this.followed.set(alias, anchor);
    return anchor.node ? this.of(anchor.node, path) : anchor.value;
  }

  private follow(name: string, offset: number): Anchor {
    const anchor = this.anchors.get(name);
    if (!anchor)
      throw this.refusal(
        offset,
        'This alias has no finished anchor before it in its own document. To start text with "*", quote it.',
      );
    this.aliased.weight += anchor.value.weight;
    if (this.aliased.weight <= MAX_ALIASED_MIB * MIB) return anchor;
    throw this.refusal(
      offset,
      `Aliases add more than the limit of ${MAX_ALIASED_MIB} MiB.`,
      'LIMIT_EXCEEDED',
    );
  }

  private ofScalar(node: Scalar.Parsed, path: readonly string[]): Value {
    const [offset] = node.range;
    const text = this.textOf(node);
    const isTyped = typeof node.value !== 'string' && node.value !== null;
    const value = isTyped && isText(path) ? text : (node.value as Json);
    if (findLossyJson(value, ''))
      throw this.refusal(offset, 'JSON cannot hold this number exactly. Put it in quotes.');
    return { value, offset, weight: NODE_WEIGHT + text.length, height: 0 };
  }

  private ofList(items: ParsedNode[], path: readonly string[]): Omit<Value, 'offset'> {
    const inner = [...path, '-'];
    const parts = items.map((item) => this.of(item, inner));
    const members = parts.map(({ offset, members }) => ({ offset, members }));
    return { value: parts.map(({ value }) => value), members, ...sizeOf(parts) };
  }

  private ofMap({ items }: YAMLMap.Parsed, path: readonly string[]): Omit<Value, 'offset'> {
    const [own, merged]: [JsonObject, JsonObject] = [{}, {}];
    const members = new Map<string, Position>();
    const parts = items.map(({ key, value }) => {
      const [offset] = key.range;
      if (!isScalar(key))
        throw this.refusal(offset, 'A key must be text. Put a value that holds "{" or "[" in quotes.');
      const name = this.textOf(key);
      if (name === '__proto__') throw this.refusal(offset, 'The key "__proto__" is not allowed.');
      if (members.has(name)) throw this.refusal(offset, `The key "${name}" is here twice. Keep one.`);
      const isMerge = name === '<<' && key.type === 'PLAIN';
      const part = this.of(value, isMerge ? path : [...path, name]);
      members.set(name, { offset, members: part.members });
      if (!isMerge) own[name] = part.value;
      else if (![part.value].flat().every(isRecord))
        throw this.refusal(offset, '"<<" takes a mapping, or a list of them.');
      else for (const source of [part.value].flat().reverse()) Object.assign(merged, source);
      return { ...part, weight: part.weight + name.length };
    });
    return { value: Object.assign(merged, own), members, ...sizeOf(parts) };
  }

  private textOf({ source, range: [offset] }: Scalar.Parsed): string {
    if (source.isWellFormed()) return source;
    throw this.refusal(offset, 'This text holds half of a surrogate pair.');
  }
}

function sizeOf(parts: Value[]): Pick<Value, 'weight' | 'height'> {
  return {
    weight: parts.reduce((sum, { weight }) => sum + weight, NODE_WEIGHT),
    height: parts.reduce((most, { height }) => Math.max(most, height), 0) + 1,
  };
}
