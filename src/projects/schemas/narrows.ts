import { canonicalJson, type Json, type JsonObject } from '../../platform/pure.js';
import {
  isObjectSchema,
  isSchema,
  mapSubschemas,
  UNEVALUATED,
  uses,
  without,
  type Schema,
} from './subschemas.js';

const ANNOTATIONS = new Set(
  'title description default examples deprecated readOnly writeOnly $comment'.split(' '),
);
const FLOORS = new Set('minimum exclusiveMinimum minLength minItems minProperties'.split(' '));
const CEILINGS = new Set('maximum exclusiveMaximum maxLength maxItems maxProperties'.split(' '));
const INNER = new Set('items additionalItems additionalProperties propertyNames'.split(' '));
/** Adding one of these can only turn values away. */
const RESTRICTIONS = new Set([
  ...FLOORS,
  ...CEILINGS,
  ...INNER,
  ...'type enum const required pattern format multipleOf uniqueItems allOf anyOf oneOf not $ref $defs'.split(
    ' ',
  ),
]);
/** Under these, a narrower part can make a wider whole. */
const INVERTING = ['not', 'oneOf', 'if', 'maxContains'];

const same = (a: Json | undefined, b: Json | undefined): boolean =>
  canonicalJson([a, a === undefined]) === canonicalJson([b, b === undefined]);

/**
 * Whether `after` provably accepts nothing that `before` refuses. Both are linked, and of one draft.
 * False means only that there is no proof.
 */
export function narrows(before: Schema, after: Schema): boolean {
  const [wide, narrow] = [bare(before), bare(after)];
  if (same(wide, narrow)) return true;
  if (uses(wide, UNEVALUATED) || (uses(wide, ['$ref']) && uses(wide, INVERTING))) return narrow === false;
  return implies(narrow, wide);
}

function bare(schema: Schema): Schema {
  return isObjectSchema(schema) ? mapSubschemas(without(schema, ANNOTATIONS), bare) : schema;
}

function implies(narrow: Json | undefined = true, wide: Json | undefined = true): boolean {
  if (!isSchema(narrow) || !isSchema(wide)) return same(narrow, wide);
  if (narrow === false || wide === true || (wide && Object.keys(wide).length === 0)) return true;
  if (narrow === true || wide === false) return false;
  return Object.keys({ ...wide, ...narrow }).every((keyword) => holds(keyword, narrow, wide));
}

function holds(keyword: string, narrow: JsonObject, wide: JsonObject): boolean {
  const [has, had] = [narrow[keyword], wide[keyword]];
  if (keyword === 'properties') return propertiesHold(narrow, wide);
  if (had === undefined) return RESTRICTIONS.has(keyword) && !(Array.isArray(has) && keyword === 'items');
  if (has === undefined) return false;
  if (typeof had === 'number' && typeof has === 'number' && FLOORS.has(keyword)) return has >= had;
  if (typeof had === 'number' && typeof has === 'number' && CEILINGS.has(keyword)) return has <= had;
  if (INNER.has(keyword)) return implies(has, had);
  if (keyword === 'required') return isSubset(had, has);
  if (keyword === 'enum') return isSubset(has, had);
  if (keyword === 'type')
    return isSubset(has, [had].flat().includes('number') ? [had, 'integer'].flat() : had);
  if (keyword === '$defs') {
    return Object.entries(had as JsonObject).every(([name, old]) => implies(member(has, name) ?? true, old));
  }
  return same(has, had);
}

/**
 * A property that one side does not list falls under that side's `additionalProperties`, or under a
 * pattern.
 */
function propertiesHold(narrow: JsonObject, wide: JsonObject): boolean {
  return Object.keys({ ...(wide.properties as JsonObject), ...(narrow.properties as JsonObject) }).every(
    (name) => {
      const [has, had] = [member(narrow.properties, name), member(wide.properties, name)];
      if (has === undefined && 'patternProperties' in narrow) return false;
      return implies(has ?? narrow.additionalProperties, had ?? wide.additionalProperties);
    },
  );
}

function member(table: Json | undefined, name: string): Json | undefined {
  return isObjectSchema(table) && Object.hasOwn(table, name) ? table[name] : undefined;
}

function isSubset(part: Json, whole: Json): boolean {
  const known = new Set([whole].flat().map(canonicalJson));
  return [part].flat().every((item) => known.has(canonicalJson(item)));
}
