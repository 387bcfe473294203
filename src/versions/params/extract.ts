import { DomainError, throwFaults } from '../../platform/errors.js';
import type { Json } from '../../platform/index.js';
import { MIB } from '../../platform/text.js';
import { checkDeclaration } from './declaration.js';
import type { ParamsSchema } from './field.js';
import { ParamsSource } from './literal.js';
import { readPythonParams } from './python.js';
import { readTypeScriptParams } from './typescript.js';

export interface ParamsLimits {
  maxParams: number;
  maxParamsDepth: number;
}

const MAX_FAULTS = 100;
const MAX_MESSAGE_LENGTH = 1000;

/** Reads PARAMS from an entrypoint's syntax tree. Nothing is executed. The server calls it through `ParamsReader`. */
export function extractParams(
  { file, text }: { file: string; text: string },
  limits: ParamsLimits,
): ParamsSchema {
  const source = new ParamsSource(file, text.replace(/^\uFEFF/, ''), limits.maxParamsDepth);
  const literal = file.endsWith('.py') ? readPythonParams(source) : readTypeScriptParams(source);
  if (literal === undefined) return null;
  const tooLarge = (message: string): DomainError =>
    new DomainError('LIMIT_EXCEEDED', message, { file, line: source.lineOf([]) });
  if (Array.isArray(literal) && literal.length > limits.maxParams)
    throw tooLarge(`PARAMS has ${literal.length} fields, over the limit of ${limits.maxParams}.`);
  // Every dispatch reads the schema.
  if (JSON.stringify(literal).length > MIB) throw tooLarge('PARAMS is over the limit of 1 MiB, as JSON.');
  const { fields, problems } = checkDeclaration(literal);
  throwFaults(
    problems.slice(0, MAX_FAULTS).map(({ path, message }) => ({
      code: 'PARAMS_INVALID',
      message:
        `PARAMS${path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('')}: ${message}`.slice(
          0,
          MAX_MESSAGE_LENGTH,
        ),
      field: nameAt(literal, path[0]),
      file,
      line: source.lineOf(path),
    })),
  );
  return fields;
}

function nameAt(literal: Json, index: PropertyKey | undefined): string | undefined {
  const name = (literal as Record<PropertyKey, { name?: unknown } | null> | null)?.[index ?? '']?.name;
  return typeof name === 'string' ? name.slice(0, 200) : undefined;
}
