import { Ajv, type ErrorObject, type Options, type ValidateFunction } from 'ajv';
import { Ajv2019 } from 'ajv/dist/2019.js';
import { Ajv2020 } from 'ajv/dist/2020.js';
import draft04 from 'ajv-draft-04';
import formats from 'ajv-formats';
import { RE2JS } from 're2js';
import { canonicalJson, DomainError, type Json } from '../../platform/pure.js';
import { isObjectSchema, UNEVALUATED, uses, type Schema } from './subschemas.js';

export interface Draft {
  name: string;
  Validator: new (options: Options) => Ajv;
  /** Before 2019, a `$ref` hid the keywords beside it. */
  refStandsAlone: boolean;
}

const LATEST: Draft = { name: 'draft/2020-12', Validator: Ajv2020, refStandsAlone: false };
const DRAFTS: Draft[] = [
  LATEST,
  { name: 'draft/2019-09', Validator: Ajv2019, refStandsAlone: false },
  { name: 'draft-07', Validator: Ajv, refStandsAlone: true },
  // Draft 7 only added keywords to draft 6.
  { name: 'draft-06', Validator: Ajv, refStandsAlone: true },
  { name: 'draft-04', Validator: draft04.default, refStandsAlone: true },
];

/** Matches in linear time, whatever the pattern. */
const regExp = Object.assign(
  (pattern: string) => {
    const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
    // Ajv tells patterns apart by their text.
    return { test: (text: string) => compiled.test(text), toString: () => pattern };
  },
  { code: 're2js' },
);

export function draftOf(schema: Schema, inherited = LATEST): Draft {
  const uri = isObjectSchema(schema) ? schema.$schema : undefined;
  if (uri === undefined) return inherited;
  const named =
    typeof uri === 'string' ? /^https?:\/\/json-schema\.org\/(.*?)\/?schema#?$/.exec(uri)?.[1] : undefined;
  const draft = named === '' ? LATEST : DRAFTS.find(({ name }) => name === named);
  if (draft) return draft;
  throw new DomainError(
    'SCHEMA_INVALID',
    `"$schema" must name one of: ${DRAFTS.map(({ name }) => name).join(', ')}.`,
  );
}

const metaValidators = new Map<Draft, Ajv>();

/** What the draft's own meta-schema has against the schema. */
export function metaProblem(draft: Draft, schema: Schema): ErrorObject | null {
  if (typeof schema === 'boolean') return null;
  const ajv =
    metaValidators.get(draft) ?? withLinearUniqueness(new draft.Validator({ strict: false, logger: false }));
  metaValidators.set(draft, ajv);
  const { $schema: _, ...body } = schema;
  return ajv.validateSchema(body) === true ? null : (ajv.errors?.[0] ?? null);
}

/** It takes a new Ajv for each schema, since one keeps all that it has ever compiled. */
export function compileWith({ Validator }: Draft, document: Schema): ValidateFunction {
  const ajv = new Validator({
    strict: false,
    logger: false,
    meta: false,
    validateSchema: false,
    allErrors: true,
    ownProperties: true,
    inlineRefs: false,
    code: { regExp, optimize: false },
  });
  formats.default(ajv, { keywords: false });
  // Ajv's record of what was evaluated is slow, and throws on some good values, so it is kept only where it is read.
  ajv.opts.unevaluated &&= uses(document, UNEVALUATED);
  return withDecimalMultiples(withLinearUniqueness(ajv)).compile(document);
}

/** 0.07 is a multiple of 0.01, though their doubles do not divide evenly. Ajv's tolerance is too small for 1234567.89. */
function withDecimalMultiples(ajv: Ajv): Ajv {
  return ajv.removeKeyword('multipleOf').addKeyword({
    keyword: 'multipleOf',
    type: 'number',
    errors: false,
    error: { message: ({ schema }) => `must be a multiple of ${schema}` },
    validate(step: number, value: number) {
      const steps = Math.abs(value / step);
      return (
        Math.abs(steps - Math.round(steps)) <= 2 * Number.EPSILON * steps &&
        (!Number.isInteger(step) || value % step === 0)
      );
    },
  });
}

/** Ajv's own `uniqueItems` compares every pair of items. */
function withLinearUniqueness(ajv: Ajv): Ajv {
  return ajv.removeKeyword('uniqueItems').addKeyword({
    keyword: 'uniqueItems',
    type: 'array',
    errors: false,
    error: { message: 'must not hold an item twice' },
    validate: (wanted: boolean, items: Json[]) =>
      !wanted || new Set(items.map(canonicalJson)).size === items.length,
  });
}
