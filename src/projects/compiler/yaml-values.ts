import { isAlias, isMap, isScalar, type ParsedNode, type Scalar, type YAMLMap } from 'yaml';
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

/** Turns the nodes of one document into JSON, and refuses whatever JSON would change. */
export class Values {
  private readonly anchors = new Map<string, Value>();

  constructor(
    private readonly refusal: Refusal,
    private readonly aliased: { weight: number },
  ) {}

  of(node: ParsedNode | null, path: readonly string[] = []): Value {
    if (!node) return { value: null, offset: 0, weight: NODE_WEIGHT, height: 0 };
    const [offset] = node.range;
    if (isAlias(node)) return { ...this.ofAlias(node.source, offset), offset };
    if (node.anchor) this.anchors.delete(node.anchor);
    let value: Value;
    if (isScalar(node)) value = this.ofScalar(node, path);
    else value = { offset, ...(isMap(node) ? this.ofMap(node, path) : this.ofList(node.items, path)) };
    if (value.height > MAX_DEPTH) throw this.refusal(offset, TOO_DEEP, 'LIMIT_EXCEEDED');
    if (node.anchor) this.anchors.set(node.anchor, value);
    return value;
  }

  private ofAlias(name: string, offset: number): Value {
    const value = this.anchors.get(name);
    if (!value)
      throw this.refusal(
        offset,
        'This alias has no finished anchor before it. To start text with "*", quote it.',
      );
    this.aliased.weight += value.weight;
    if (this.aliased.weight <= MAX_ALIASED_MIB * MIB) return value;
    throw this.refusal(
      offset,
      `Aliases add more than the limit of ${MAX_ALIASED_MIB} MiB.`,
      'LIMIT_EXCEEDED',
    );
  }

  private ofScalar(node: Scalar.Parsed, [, section = '', key]: readonly string[]): Value {
    const [offset] = node.range;
    // A header's value is its text, so `1.10` does not become `1.1`.
    const isHeader = ['http', 'mcp'].includes(section) && key === 'headers' && node.value !== null;
    const text = this.textOf(node);
    const value = isHeader ? text : (node.value as Json);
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
