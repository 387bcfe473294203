import type { z } from 'zod';
import { isRecord, suggest, type Json } from '../../platform/pure.js';
import { valueAt } from '../graph/references.js';

export interface Problem {
  path: PropertyKey[];
  code: string;
  message: string;
}

const TYPE_NAMES: Record<string, string> = {
  string: 'text',
  number: 'a number',
  int: 'a whole number',
  boolean: 'true or false',
  array: 'a list',
  object: 'a mapping',
  record: 'a mapping',
};

/** Words for the issues that a field has none of its own for. None repeats a value, which may be a secret. */
const explain: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'This is required.';
  if (issue.code === 'invalid_type') return `This must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.`;
  if (issue.code === 'invalid_value') return choice(issue.input, issue.values);
  if (issue.code === 'invalid_key') return issue.issues[0]?.message;
  if (issue.code === 'invalid_union' && 'options' in issue && isRecord(issue.input)) {
    return choice(issue.input.type, issue.options as unknown[]);
  }
  if (issue.code === 'too_small' && issue.origin === 'number')
    return `This must be ${issue.minimum} or more.`;
  if (issue.code === 'too_big' && issue.origin === 'number') return `This must be ${issue.maximum} or less.`;
  if (issue.code === 'too_big' && issue.origin === 'array') return `This may list ${issue.maximum} at most.`;
  return undefined;
};

function choice(given: unknown, known: readonly unknown[]): string {
  return `This is not a known value. ${suggest(typeof given === 'string' ? given : '', known.map(String))}`;
}

/**
 * Notes each problem. When unknown keys are all that is wrong it gives the rest, so that checking can go
 * on.
 */
export function parseWith<T>(
  schema: z.ZodType<T>,
  value: Json | undefined,
  note: (problem: Problem) => void,
): T | undefined {
  const { data, error } = schema.safeParse(value, { error: explain });
  if (!error) return data;
  const known = structuredClone(value) ?? null;
  for (const issue of error.issues) {
    if (issue.code !== 'unrecognized_keys') {
      const code = (issue.code === 'custom' && (issue.params?.code as string | undefined)) || 'INVALID_FIELD';
      note({ path: issue.path, code, message: issue.message });
      continue;
    }
    const holder = valueAt(known, issue.path.map(String));
    const messages = issue.message.split(/ (?=Unknown key ")/);
    issue.keys.forEach((key, index) => {
      note({ path: [...issue.path, key], code: 'UNKNOWN_KEY', message: messages[index] ?? issue.message });
      if (isRecord(holder)) delete holder[key];
    });
  }
  return schema.safeParse(known).data;
}
