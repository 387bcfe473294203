import { DomainError } from '../../platform/errors.js';
import type { Json } from '../../platform/index.js';
import { lineAt } from '../../platform/text.js';

export type Path = readonly PropertyKey[];

/** What one node of a syntax tree is, in any language. */
export type Shape<Node> =
  { scalar: string | number | boolean | null } | { items: Node[] } | { entries: [key: Node, value: Node][] };

export interface Syntax<Node> {
  offsetOf(node: Node): number;
  /** Null for anything that is not a pure literal. */
  shapeOf(node: Node): Shape<Node> | null;
}

/** A source file whose PARAMS is being read. It remembers where each part of the value stood. */
export class ParamsSource {
  private readonly offsets = new Map<string, number>();

  constructor(
    readonly file: string,
    readonly text: string,
    private readonly maxDepth: number,
  ) {}

  error(offset: number, message: string, code = 'PARAMS_INVALID'): DomainError {
    return new DomainError(code, message, { file: this.file, line: lineAt(this.text, offset) });
  }

  /** The line of the part at this path, or of the nearest one around it. */
  lineOf(path: Path): number {
    const offset = this.offsets.get(path.join('\0'));
    return offset === undefined && path.length > 0
      ? this.lineOf(path.slice(0, -1))
      : lineAt(this.text, offset ?? 0);
  }

  read<Node>(syntax: Syntax<Node>, node: Node, path: Path = []): Json {
    const offset = syntax.offsetOf(node);
    this.offsets.set(path.join('\0'), offset);
    if (path.length > this.maxDepth)
      throw this.error(offset, `PARAMS is nested past the limit of ${this.maxDepth}.`, 'LIMIT_EXCEEDED');
    const shape = syntax.shapeOf(node);
    if (!shape)
      throw this.error(
        offset,
        'PARAMS is read without being run, so it must be a pure literal. Write this value out.',
      );
    if ('items' in shape) return shape.items.map((item, index) => this.read(syntax, item, [...path, index]));
    if ('scalar' in shape) return shape.scalar;

    const entries = new Map<string, Json>();
    for (const [keyNode, valueNode] of shape.entries) {
      const key = this.read(syntax, keyNode, [...path, '']);
      if (typeof key !== 'string')
        throw this.error(syntax.offsetOf(keyNode), 'A key in PARAMS must be a string.');
      if (entries.has(key))
        throw this.error(syntax.offsetOf(keyNode), `The key "${key}" is given twice. Keep one.`);
      entries.set(key, this.read(syntax, valueNode, [...path, key]));
    }
    return Object.fromEntries(entries);
  }
}

export const SET_ONCE =
  'PARAMS must be set once, at the top level, and never changed. Put everything in that one literal.';
