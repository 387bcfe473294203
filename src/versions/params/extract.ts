import { DomainError, throwFaults, type Json } from '../../platform/index.js';
import { ENTRYPOINT, Runtime } from '../../runtimes/index.js';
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

/** Reads PARAMS from an entrypoint's syntax tree. Nothing is executed. */
export function extractParams(runtime: Runtime, code: string, limits: ParamsLimits): ParamsSchema {
  if (!code.includes('PARAMS')) return null;
  const file = ENTRYPOINT[runtime];
  const source = new ParamsSource(file, code.replace(/^\uFEFF/, ''), limits.maxParamsDepth);
  const literal = runtime === Runtime.PYTHON ? readPythonParams(source) : readTypeScriptParams(source);
  if (literal === undefined) return null;
  if (Array.isArray(literal) && literal.length > limits.maxParams) {
    const message = `PARAMS has ${literal.length} fields, over the limit of ${limits.maxParams}.`;
    throw new DomainError('LIMIT_EXCEEDED', message, { file, line: source.lineOf([]) });
  }
  const { fields, problems } = checkDeclaration(literal);
  throwFaults(
    problems.slice(0, MAX_FAULTS).map(({ path, message }) => ({
      code: 'PARAMS_INVALID',
      message: `PARAMS${path.map((key) => (typeof key === 'number' ? `[${key}]` : `.${String(key)}`)).join('')}: ${message}`,
      field: nameAt(literal, path[0]),
      file,
      line: source.lineOf(path),
    })),
  );
  return fields;
}

function nameAt(literal: Json, index: PropertyKey | undefined): string | undefined {
  const name = (literal as Record<PropertyKey, { name?: unknown } | null> | null)?.[index ?? '']?.name;
  return typeof name === 'string' ? name : undefined;
}
