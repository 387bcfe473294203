import { Composer, Lexer, LineCounter, Parser, type CST, type Document, type YAMLError } from 'yaml';
import { DomainError, unseenFaultIn, type Json, type Place } from '../../platform/pure.js';
import type { TextFile } from './project-files.js';
import type { Locate, Report } from './report.js';
import { MAX_DEPTH, offsetOf, TOO_DEEP, Values, type Refusal, type Value } from './yaml-values.js';

/** A document's syntax tree takes hundreds of bytes for each token, and is built in one go. */
const MAX_TOKENS = 300_000;
// The library's own checks of keys and aliases take quadratic time, so `Values` makes them.
const OPTIONS = { schema: 'core', resolveKnownTags: false, uniqueKeys: false } as const;

export interface YamlDocument {
  value: Json;
  locate: Locate;
}

/** Reads a project's YAML files as plain JSON, at a cost in proportion to their size. */
export class YamlReader {
  private readonly aliased = { weight: 0 };

  constructor(private readonly report: Report) {}

  /** The documents that hold something. One that is at fault is reported, and given as null. */
  read({ path: file, text }: TextFile): (YamlDocument | null)[] {
    const lines = new LineCounter();
    const placeOf = (offset: number): Place => ({ file, line: lines.linePos(offset).line });
    const refusal: Refusal = (offset, message, code = 'YAML_INVALID') =>
      new DomainError(code, message, placeOf(offset));
    const documents: (YamlDocument | null)[] = [];
    const isWhole = this.report.attempt(() => {
      for (const parsed of parse(text, lines, refusal)) {
        const root = this.report.attempt(() => this.valueOf(parsed, text, refusal));
        if (!root) documents.push(null);
        else if (root.value !== null) documents.push(documentOf(root, placeOf));
      }
      return true;
    });
    return isWhole ? documents : [...documents, null];
  }

  private valueOf({ contents, errors, warnings }: Document.Parsed, text: string, refusal: Refusal): Value {
    // What follows a syntax error is mostly its echo.
    const error = errors[0] ?? warnings[0];
    if (error) throw refusal(error.pos[0], `This is not valid YAML. ${causeOf(error, text)}.`);
    return new Values(refusal, this.aliased).of(contents);
  }
}

function causeOf({ message, pos: [start, end] }: YAMLError, text: string): string {
  // The library quotes the text at fault after a colon, and that text may be a secret.
  return unseenFaultIn(text.slice(start, end + 1)) ?? message.replace(/: .*|\.$/s, '');
}

/** It stands apart from `read`, where its closure would keep the whole syntax tree alive. */
function documentOf(root: Value, placeOf: (offset: number) => Place): YamlDocument {
  return { value: root.value, locate: (path) => placeOf(offsetOf(root, path)) };
}

/** Gives each document as it is finished. */
function* parse(text: string, lines: LineCounter, refusal: Refusal): Generator<Document.Parsed> {
  const parser = new Parser(lines.addNewLine);
  const composer = new Composer(OPTIONS);
  let count = 0;
  function* compose(tokens: Iterable<CST.Token>): Generator<Document.Parsed> {
    for (const token of tokens) {
      if (token.type === 'document') count = 0;
      yield* composer.next(token);
    }
  }
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    yield* compose(parser.next(lexeme));
    if (parser.stack.length > MAX_DEPTH + 2) throw refusal(parser.offset, TOO_DEEP, 'LIMIT_EXCEEDED');
    if (++count > MAX_TOKENS) {
      throw refusal(
        parser.offset,
        `One resource has more than ${MAX_TOKENS} YAML tokens. Split it.`,
        'LIMIT_EXCEEDED',
      );
    }
  }
  yield* compose(parser.end());
  yield* composer.end(true, text.length);
}
