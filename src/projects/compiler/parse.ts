import type { z } from 'zod';
import { isRecord, suggest, type Json } from '../../platform/pure.js';
import { valueAt } from '../graph/references.js';
import { isExtension } from './yaml-values.js';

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

/** Text that stands for a value of another type, as templates and careful people write it. */
const QUOTED: Record<string, RegExp> = {
  number: /^-?(0|[1-9]\d{0,14})(\.\d{1,15})?$/,
  boolean: /^(true|false)$/i,
};

/** Words for the issues that a field has none of its own for. None repeats a value, which may be a secret. */
const explain: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return 'This is required.';
  if (issue.code === 'invalid_type')
    return `This must be ${TYPE_NAMES[issue.expected] ?? issue.expected}.${adviceOn(issue.input, issue.expected)}`;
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

function adviceOn(given: unknown, expected: string): string {
  if (given === null) return ' Give it a value, or remove the key.';
  return expected === 'string' && typeof given !== 'object' ? ' Put it in quotes.' : '';
}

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
  // By way of text, so that what two aliases share can be changed in one place alone.
  const known = JSON.parse(JSON.stringify(value ?? null)) as Json;
  if (error.issues.filter((issue) => mend(known, issue)).length > 0) return parseWith(schema, known, note);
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

/**
 * Rewrites what can mean only one thing, and says whether it did. It goes by the schema's own complaints, so it
 * never touches a place where any key or any value is data, such as headers or a step's arguments.
 */
function mend(root: Json, issue: z.core.$ZodIssue): boolean {
  const path = issue.path.map(String);
  if (issue.code === 'unrecognized_keys') {
    const holder = valueAt(root, path);
    if (!isRecord(holder)) return false;
    const extensions = issue.keys.filter((key) => isExtension(key) && key in holder);
    for (const key of extensions) delete holder[key];
    return extensions.length > 0;
  }
  const key = path.pop();
  const holder = valueAt(root, path);
  if (issue.code !== 'invalid_type' || key === undefined || !isRecord(holder)) return false;
  const given = holder[key];
  if (given === null && key.startsWith('description')) return delete holder[key];
  if (typeof given !== 'string' || !QUOTED[issue.expected]?.test(given)) return false;
  holder[key] = JSON.parse(given.toLowerCase()) as Json;
  return true;
}
