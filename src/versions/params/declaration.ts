import { RE2JS } from 're2js';
import { z } from 'zod';
import { messageOf } from '../../platform/errors.js';
import { closedObject, pathOf, suggest } from '../../platform/validation.js';
import type { ParamField, Predicate } from './field.js';
import type { Path } from './literal.js';
import { comparisonsIn, isAbsent } from './predicate.js';
import { inDependencyOrder } from './resolve.js';
import { checkValue, isDate } from './value.js';

const MAX_REGEX_PROGRAM = 2000;

const scalar = z.union([z.string(), z.number(), z.boolean()], 'Expected a string, a number or a boolean.');
const ordered = z.union([z.string(), z.number()], 'Expected a number or a date.');
const day = z
  .string()
  .refine((text) => text === 'today' || isDate(text), 'Expected "today" or a date as YYYY-MM-DD.');
const length = z.int().min(0);
const regex = z
  .string()
  .max(1000)
  .superRefine((pattern, context) => {
    try {
      if (RE2JS.compile(pattern).programSize() > MAX_REGEX_PROGRAM)
        context.addIssue('This pattern repeats too much. Use minLength and maxLength.');
    } catch (error) {
      context.addIssue(
        `${messageOf(error)}. Patterns run in linear time, so they have no lookaround or backreference.`,
      );
    }
  });

export const predicateSchema: z.ZodType<Predicate> = z.lazy(() => {
  const list = z.array(predicateSchema).min(1);
  const comparisons = {
    equals: scalar,
    not_equals: scalar,
    in: z.array(scalar),
    not_in: z.array(scalar),
    is_empty: z.boolean(),
    not_empty: z.boolean(),
    gt: ordered,
    gte: ordered,
    lt: ordered,
    lte: ordered,
  };
  return closedObject({ field: z.string(), ...comparisons, all_of: list, any_of: list, not: predicateSchema })
    .partial()
    .refine(({ field, ...rest }) => {
      const [operator = '', ...more] = Object.keys(rest);
      return operator !== '' && more.length === 0 && operator in comparisons === (field !== undefined);
    }, 'A condition is "field" with one comparison, or else one of all_of, any_of and not.');
});

function fieldOf<Type extends ParamField['type'], Rules extends z.ZodRawShape>(type: Type, rules: Rules) {
  return closedObject({
    name: z
      .string()
      .regex(/^[a-z][a-z0-9_]*$/, 'A name has lower-case letters, digits and "_", and starts with a letter.'),
    type: z.literal(type),
    label: z.string().optional(),
    help: z.string().optional(),
    required: z.boolean().optional(),
    default: scalar.nullish(),
    show_if: predicateSchema.optional(),
    required_if: predicateSchema.optional(),
    validation: closedObject(rules).partial().optional(),
  });
}

const fieldSchema = z.discriminatedUnion(
  'type',
  [
    fieldOf('string', { minLength: length, maxLength: length, regex }),
    fieldOf('number', { min: z.number(), max: z.number() }),
    fieldOf('integer', { min: z.number(), max: z.number() }),
    fieldOf('boolean', {}),
    fieldOf('enum', { options: z.array(closedObject({ value: scalar, label: z.string().optional() })) }),
    fieldOf('date', { min: day, max: day, min_field: z.string(), max_field: z.string() }),
    fieldOf('file', {}),
  ],
  'Each field is an object whose "type" is string, number, integer, boolean, enum, date or file.',
);

export interface Declared {
  fields: ParamField[];
  problems: { path: Path; message: string }[];
}

/** Checks what PARAMS declares: first the form of each field, and then how they refer to each other. */
export function checkDeclaration(literal: unknown): Declared {
  const parsed = z.array(fieldSchema, 'PARAMS must be a list of fields.').safeParse(literal);
  if (!parsed.success) {
    return {
      fields: [],
      problems: parsed.error.issues.map((issue) => ({ path: pathOf(issue), message: issue.message })),
    };
  }
  const fields = parsed.data.map((field): ParamField => ({ ...field, label: field.label ?? field.name }));
  const acyclic = new Set(inDependencyOrder(fields).map(({ name }) => name));
  const problems = fields.flatMap((field, index) =>
    [...problemsOf(field, fields, acyclic)].map(([key, message]) => ({ path: [index, key], message })),
  );
  return { fields, problems };
}

function* problemsOf(
  field: ParamField,
  fields: ParamField[],
  acyclic: Set<string>,
): Generator<[keyof ParamField, string]> {
  const find = (name: string): ParamField | undefined => fields.find((each) => each.name === name);
  const { min, max, minLength, maxLength, options = [], min_field, max_field } = field.validation ?? {};

  if (find(field.name) !== field) yield ['name', `"${field.name}" is declared twice. Rename one.`];
  if (field.type === 'enum' && options.length === 0)
    yield ['validation', 'An enum needs validation.options, each {value, label}.'];
  if (new Set(options.map(({ value }) => value)).size < options.length)
    yield ['validation', 'Two options have the same value.'];
  const [low, high] = [min ?? minLength, max ?? maxLength].map(unlessToday);
  if (low !== undefined && high !== undefined && low > high)
    yield ['validation', 'The minimum is above the maximum.'];

  if (field.type === 'file' && !isAbsent(field.default)) yield ['default', 'A file has no default.'];
  else if (!isAbsent(field.default) && !(field.type === 'date' && field.default === 'today')) {
    const fixedRules = { ...field.validation, min: unlessToday(min), max: unlessToday(max) };
    const { problem } = checkValue({ ...field, validation: fixedRules }, field.default, '');
    if (problem) yield ['default', `The default ${problem}.`];
  }
  for (const other of [min_field, max_field]) {
    if (other === undefined || (other !== field.name && find(other)?.type === 'date')) continue;
    yield ['validation', `"${other}" is not another date field.`];
  }
  for (const key of ['show_if', 'required_if'] as const) {
    for (const { field: other = '' } of comparisonsIn(field[key])) {
      if (!find(other))
        yield [
          key,
          `There is no field "${other}". ${suggest(
            other,
            fields.map(({ name }) => name),
          )}`,
        ];
    }
  }
  if (!acyclic.has(field.name))
    yield [field.show_if ? 'show_if' : 'required_if', 'These conditions lead into a cycle. Break it.'];
}

const unlessToday = <T>(bound: T): T | undefined => (bound === 'today' ? undefined : bound);
