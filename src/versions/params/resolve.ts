import type { ParamField, Scalar } from './field.js';
import { comparisonsIn, holds, isAbsent } from './predicate.js';
import { checkValue } from './value.js';

export interface ResolvedParams {
  values: Record<string, Scalar>;
  /** The fields that a form should show, and whether each must be filled in. */
  visible: Map<string, { required: boolean }>;
  faults: { code: string; message: string; field: string }[];
}

export const todayUtc = (): string => new Date().toISOString().slice(0, 10);

/** The fields whose values decide whether this one is shown or required. */
function dependenciesOf({ show_if, required_if }: ParamField): string[] {
  return [...comparisonsIn(show_if), ...comparisonsIn(required_if)].map(({ field = '' }) => field);
}

/** Each field after those that it depends on. A field on or behind a cycle is left out. */
export function inDependencyOrder(fields: readonly ParamField[]): ParamField[] {
  const waiting = new Map(fields.map((field) => [field.name, { field, needs: dependenciesOf(field) }]));
  const ordered: ParamField[] = [];
  for (let before = -1; ordered.length > before;) {
    before = ordered.length;
    for (const { field, needs } of waiting.values()) {
      if (needs.some((name) => waiting.has(name))) continue;
      waiting.delete(field.name);
      ordered.push(field);
    }
  }
  return ordered;
}

/** Applies conditions, defaults and conversions, and reports every fault. */
export function resolveParams(
  fields: readonly ParamField[],
  input: Readonly<Record<string, unknown>>,
  today = todayUtc(),
): ResolvedParams {
  const given = new Map(Object.entries(input));
  const values = new Map<string, Scalar>();
  const visible: ResolvedParams['visible'] = new Map();
  const faults: ResolvedParams['faults'] = [];
  const refuse = (code: string, field: string, problem: string): void =>
    void faults.push({ code, field, message: `${field} ${problem}.` });
  const valueOf = (name: string): unknown => values.get(name);

  for (const field of inDependencyOrder(fields)) {
    const { name } = field;
    if (field.show_if && !holds(field.show_if, valueOf)) continue;
    const required =
      field.required === true || (field.required_if !== undefined && holds(field.required_if, valueOf));
    visible.set(name, { required });
    const fallback = field.type === 'date' && field.default === 'today' ? today : field.default;
    const raw = isAbsent(given.get(name)) ? fallback : given.get(name);
    if (isAbsent(raw)) {
      if (required) refuse('PARAM_REQUIRED', name, 'is required');
      continue;
    }
    const checked = checkValue(field, raw, today);
    if (checked.problem === undefined) values.set(name, checked.value);
    else refuse('PARAM_INVALID', name, checked.problem);
  }

  for (const { name, validation: { min_field = '', max_field = '' } = {} } of fields) {
    const value = values.get(name);
    if (value === undefined) continue;
    if (value < (values.get(min_field) ?? value))
      refuse('PARAM_INVALID', name, `must not be before ${min_field}`);
    if (value > (values.get(max_field) ?? value))
      refuse('PARAM_INVALID', name, `must not be after ${max_field}`);
  }

  const declared = fields.map(({ name }) => name);
  for (const name of [...given.keys()].filter((key) => !declared.includes(key)).slice(0, 20)) {
    refuse(
      'PARAM_UNKNOWN',
      name.slice(0, 200),
      `is not one of this agent's params (${declared.join(', ') || 'it has none'})`,
    );
  }
  return { values: Object.fromEntries(values), visible, faults };
}
