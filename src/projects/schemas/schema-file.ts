import { DomainError, findLossyJson, lineAt, messageOf, type Json } from '../../platform/pure.js';
import type { TextFile } from '../compiler/project-files.js';
import { Report } from '../compiler/report.js';
import { YamlReader } from '../compiler/yaml.js';
import { draftOf, metaProblem, type Draft } from './drafts.js';
import { isSchema, keysOf, type Schema } from './subschemas.js';

/** How many characters V8 quotes before a token that it did not expect. */
const QUOTED_BEFORE = 10;

/** Reads a schema file, or says on which line it is at fault. */
export function parseSchemaFile(file: TextFile, inherited?: Draft): Schema {
  const refusal = (problem: string, line: number): DomainError =>
    new DomainError('SCHEMA_INVALID', `This is not a valid JSON Schema. ${problem}`, {
      file: file.path,
      line,
    });
  let value: Json;
  try {
    value = JSON.parse(file.text) as Json;
  } catch (error) {
    const problem = messageOf(error);
    throw refusal(
      problem.replace(/, (\.\.\.)?".*/s, '.'),
      lineAt(file.text, offsetOfSyntaxError(file.text, problem)),
    );
  }
  try {
    assertSchema(value, inherited);
    return value;
  } catch (error) {
    throw refusal(
      messageOf(error),
      lineOf(file, error instanceof DomainError ? error.faults[0]?.field : undefined),
    );
  }
}

/** A fault's `field` is a JSON pointer. */
export function assertSchema(value: Json, inherited?: Draft): asserts value is Schema {
  if (!isSchema(value)) throw new DomainError('SCHEMA_INVALID', 'A schema is an object, true or false.');
  const loss = findLossyJson(value, 'schema', { largeNumbers: true });
  if (loss) throw new DomainError('SCHEMA_INVALID', loss.message);
  const problem = metaProblem(draftOf(value, inherited), value);
  if (!problem) return;
  const { allowedValues } = problem.params as { allowedValues?: string[] };
  const choices = allowedValues ? `: ${allowedValues.join(', ')}` : '';
  throw new DomainError('SCHEMA_INVALID', `${problem.instancePath || 'It'} ${problem.message}${choices}.`, {
    field: problem.instancePath,
  });
}

/** V8 gives a position for some errors, and only quotes the text around the others. */
function offsetOfSyntaxError(text: string, problem: string): number {
  const [, token = '', cut, quoted] = /^Unexpected token '(.+?)', (\.\.\.)?"(.*)"/s.exec(problem) ?? [];
  if (quoted !== undefined) return text.indexOf(quoted) + (cut ? QUOTED_BEFORE : quoted.indexOf(token));
  return Number(/at position (\d+)/.exec(problem)?.[1] ?? text.trimEnd().length);
}

/** JSON is YAML, and that reader keeps positions. */
function lineOf(file: TextFile, pointer = ''): number {
  const [document] = pointer ? new YamlReader(new Report()).read(file) : [];
  return document?.locate(keysOf(pointer)).line ?? 1;
}
