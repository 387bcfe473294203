import type { Predicate } from './field.js';

export function isAbsent(value: unknown): boolean {
  return value === undefined || value === null || value === '';
}

export function holds(predicate: Predicate, valueOf: (field: string) => unknown): boolean {
  const { all_of, any_of, not, field = '' } = predicate;
  if (all_of) return all_of.every((each) => holds(each, valueOf));
  if (any_of) return any_of.some((each) => holds(each, valueOf));
  if (not) return !holds(not, valueOf);

  const value = valueOf(field);
  if (predicate.equals !== undefined) return value === predicate.equals;
  if (predicate.not_equals !== undefined) return value !== predicate.not_equals;
  if (predicate.in) return predicate.in.some((each) => each === value);
  if (predicate.not_in) return predicate.not_in.every((each) => each !== value);
  if (predicate.is_empty !== undefined) return isAbsent(value) === predicate.is_empty;
  if (predicate.not_empty !== undefined) return isAbsent(value) !== predicate.not_empty;

  const { gt, gte, lt, lte } = predicate;
  const bound = gt ?? gte ?? lt ?? lte;
  if (bound === undefined || typeof value !== typeof bound) return false;
  if (value === bound) return gte !== undefined || lte !== undefined;
  return (value as typeof bound) > bound === (gt !== undefined || gte !== undefined);
}

/** The comparisons in a predicate, at any depth. */
export function comparisonsIn(predicate: Predicate | undefined): Predicate[] {
  if (!predicate) return [];
  if (predicate.field !== undefined) return [predicate];
  return (predicate.all_of ?? predicate.any_of ?? [predicate.not]).flatMap(comparisonsIn);
}
