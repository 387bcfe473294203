import { Composer, isAlias, isMap, isScalar, isSeq, Lexer, LineCounter, Parser } from 'yaml';
import type { CST, Document, ParsedNode, Scalar, YAMLMap } from 'yaml';
import {
  DomainError,
  findLossyJson,
  isRecord,
  MIB,
  type Json,
  type JsonObject,
} from '../../platform/index.js';
import type { TextFile } from './project-files.js';
import type { Locate, Report } from './report.js';
import type { Work } from './work.js';

const MAX_DEPTH = 64;
/** What the aliases of a whole project may add to it. A value weighs its text plus `NODE_WEIGHT`. */
const MAX_ALIASED_MIB = 8;
const NODE_WEIGHT = 32;
// The library's own checks of keys and aliases take quadratic time, so `Values` makes them.
const OPTIONS = { schema: 'core', resolveKnownTags: false, uniqueKeys: false } as const;

export interface YamlDocument {
  value: Json;
  locate: Locate;
}

interface Weighed {
  value: Json;
  weight: number;
  height: number;
}

/** Reads a project's YAML files as plain JSON, at a cost in proportion to their size. */
export class YamlReader {
  private readonly aliased = { weight: 0 };

  constructor(private readonly report: Report) {}

  /** The documents that hold something. One that is at fault is reported, and given as null. */
  *read({ path: file, text }: TextFile): Work<(YamlDocument | null)[]> {
    const lines = new LineCounter();
    const lineOf = (offset: number): number => lines.linePos(offset).line;
    const refusal = (offset: number, message: string, code = 'YAML_INVALID'): DomainError =>
      new DomainError(code, message, { file, line: lineOf(offset) });
    const parsed = yield* parse(text, lines);
    if (typeof parsed === 'number') {
      refusal(parsed, `Values are nested more than ${MAX_DEPTH} deep.`, 'LIMIT_EXCEEDED').faults.forEach(
        (fault) => this.report.add(fault),
      );
      return [null];
    }
    const documents: (YamlDocument | null)[] = [];
    for (const { contents, errors, warnings } of parsed) {
      const value = this.report.attempt(() => {
        // What follows a syntax error is mostly its echo.
        const [error] = [...errors, ...warnings];
        if (error) throw refusal(error.pos[0], `This is not valid YAML. ${withoutSource(error.message)}.`);
        return new Values(refusal, this.aliased).of(contents).value;
      });
      if (value === undefined) documents.push(null);
      else if (value !== null)
        documents.push({ value, locate: (path) => ({ file, line: lineOf(offsetOf(contents, path)) }) });
      yield;
    }
    return documents;
  }
}

/** The library quotes the text at fault after a colon, and that text may be a secret. */
function withoutSource(message: string): string {
  return message.replace(/: .*|\.$/s, '');
}

/** The documents of a text, or the offset at which it is nested too deep. */
function* parse(text: string, lines: LineCounter): Work<Document.Parsed[] | number> {
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer(OPTIONS);
  const documents: Document.Parsed[] = [];
  const compose = (tokens: Iterable<CST.Token>): void => {
    for (const token of tokens) documents.push(...composer.next(token));
  };
  lines.addNewLine(0);
  let count = 0;
  for (const lexeme of new Lexer().lex(text)) {
    compose(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH + 2) return parser.offset;
    if (++count % 1000 === 0) yield;
  }
  compose(parser.end());
  return [...documents, ...composer.end(true, text.length)];
}

/** Turns the nodes of one document into JSON. */
class Values {
  private readonly anchors = new Map<string, Weighed>();

  constructor(
    private readonly refusal: (offset: number, message: string, code?: string) => DomainError,
    private readonly aliased: { weight: number },
  ) {}

  /** `path` is kept only as far as it matters: a header's value is its text, so `1.10` stays `1.10`. */
  of(node: ParsedNode | null, path = ''): Weighed {
    if (!node) return { value: null, weight: NODE_WEIGHT, height: 0 };
    if (isAlias(node)) return this.ofAlias(node.source, node.range[0]);
    if (node.anchor) this.anchors.delete(node.anchor);
    const weighed = isScalar(node)
      ? this.ofScalar(node, path)
      : isMap(node)
        ? this.ofMap(node, path)
        : this.ofList(node.items);
    if (weighed.height > MAX_DEPTH) {
      throw this.refusal(node.range[0], `Values are nested more than ${MAX_DEPTH} deep.`, 'LIMIT_EXCEEDED');
    }
    if (node.anchor) this.anchors.set(node.anchor, weighed);
    return weighed;
  }

  private ofAlias(name: string, offset: number): Weighed {
    const weighed = this.anchors.get(name);
    if (!weighed)
      throw this.refusal(
        offset,
        'This alias has no finished anchor before it. To start text with "*", quote it.',
      );
    this.aliased.weight += weighed.weight;
    if (this.aliased.weight <= MAX_ALIASED_MIB * MIB) return weighed;
    throw this.refusal(
      offset,
      `Aliases add more than the limit of ${MAX_ALIASED_MIB} MiB.`,
      'LIMIT_EXCEEDED',
    );
  }

  private ofScalar({ value, source, range }: Scalar.Parsed, path: string): Weighed {
    const isHeader = value !== null && /^\/spec\/(http|mcp)\/headers\//.test(path);
    const plain = isHeader ? source : value;
    if (findLossyJson(plain, ''))
      throw this.refusal(range[0], 'JSON cannot hold this number exactly. Put it in quotes.');
    if (!source.isWellFormed()) throw this.refusal(range[0], 'This text holds half of a surrogate pair.');
    return { value: plain as Json, weight: NODE_WEIGHT + source.length, height: 0 };
  }

  private ofList(items: ParsedNode[]): Weighed {
    const parts = items.map((item) => this.of(item, '-'));
    return weigh(
      parts.map(({ value }) => value),
      parts,
    );
  }

  private ofMap({ items }: YAMLMap.Parsed, path: string): Weighed {
    const own: JsonObject = {};
    const merged: JsonObject = {};
    const parts: Weighed[] = [];
    for (const { key, value } of items) {
      const [offset] = key.range;
      if (!isScalar(key))
        throw this.refusal(offset, 'A key must be text. Put a value that holds "{" or "[" in quotes.');
      const name = key.source;
      if (name === '__proto__') throw this.refusal(offset, 'The key "__proto__" is not allowed.');
      if (Object.hasOwn(own, name)) throw this.refusal(offset, `The key "${name}" is here twice. Keep one.`);
      const isMerge = name === '<<' && key.type === 'PLAIN';
      const part = this.of(value, isMerge ? path : `${path}/${name}`.slice(0, 32));
      parts.push(this.ofScalar({ ...key, value: name } as Scalar.Parsed, ''), part);
      if (!isMerge) own[name] = part.value;
      else if ([part.value].flat().every(isRecord))
        for (const from of [part.value].flat().reverse()) Object.assign(merged, from);
      else throw this.refusal(offset, '"<<" takes a mapping, or a list of them.');
    }
    return weigh(Object.assign(merged, own), parts);
  }
}

function weigh(value: Json, parts: Weighed[]): Weighed {
  return {
    value,
    weight: parts.reduce((sum, { weight }) => sum + weight, NODE_WEIGHT),
    height: parts.reduce((most, { height }) => Math.max(most, height), 0) + 1,
  };
}

function offsetOf(root: ParsedNode | null, path: readonly PropertyKey[]): number {
  let node = root;
  let offset = root?.range[0] ?? 0;
  for (const step of path) {
    const pair = isMap(node) ? node.items.find(({ key }) => isScalar(key) && key.source === step) : undefined;
    const item = isSeq(node) ? node.items[Number(step)] : undefined;
    const marker = pair?.key ?? item;
    if (!marker) break;
    [offset] = marker.range;
    node = pair?.value ?? item ?? null;
  }
  return offset;
}
