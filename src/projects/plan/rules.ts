import { canonicalJson, type Json } from '../../platform/pure.js';
import type { Table } from '../graph/graph.js';
import { Severity, type Category } from './risk.js';

const { LOW, HIGH } = Severity;

export interface Finding {
  severity: Severity;
  category: Category;
  path: string[];
  /** What happened, to follow the name of the place: "is raised". */
  what: string;
  before?: Json;
  after?: Json;
}

/** Judges the change of one value. */
export type Rule<T> = (before: T, after: T) => Finding[];

/** A rule for every field, so that a new field does not compile until somebody has judged it. */
export type Rules<T> = { [K in keyof Required<T>]: Rule<T[K]> };

export const same = (a: unknown, b: unknown): boolean => a === b || canonicalJson(a) === canonicalJson(b);

export function finding(
  severity: Severity,
  category: Category,
  what: string,
  before?: unknown,
  after?: unknown,
): Finding {
  return { severity, category, path: [], what, before: before as Json, after: after as Json };
}

export function below(key: string, findings: Finding[]): Finding[] {
  return findings.map((found) => ({ ...found, path: [key, ...found.path] }));
}

export function fields<T extends object>(rules: Rules<T>): Rule<T> {
  return (before, after) =>
    (Object.keys(rules) as (keyof T & string)[]).flatMap((key) =>
      below(key, rules[key](before[key], after[key])),
    );
}

/** Applies the rule to each name that either table has. */
export function entries<T>(rule: Rule<T | undefined>): Rule<Table<T>> {
  const own = (table: Table<T>, name: string): T | undefined =>
    Object.hasOwn(table, name) ? table[name] : undefined;
  return (before, after) =>
    Object.keys({ ...before, ...after })
      .sort()
      .flatMap((name) => below(name, rule(own(before, name), own(after, name))));
}

/** For a thing that may come or go. */
export function optional<T>(
  category: Category,
  added: Severity,
  removed: Severity,
  changed: Rule<T>,
): Rule<T | undefined> {
  return (before, after) => {
    if (before === undefined)
      return after === undefined ? [] : [finding(added, category, 'is added', before, after)];
    return after === undefined ? [finding(removed, category, 'is removed', before)] : changed(before, after);
  };
}

export function anyChange(severity: Severity, category: Category): Rule<unknown> {
  return optional(category, severity, severity, (before, after) =>
    same(before, after) ? [] : [finding(severity, category, 'is changed', before, after)],
  );
}

export const describes = anyChange(LOW, 'description');

/** For a field that another rule has already judged. */
export const judgedElsewhere: Rule<unknown> = () => [];

/** A number of which less is safer, and of which none means no limit. */
export function ceiling(category: Category): Rule<number | undefined> {
  return optional<number>(category, LOW, HIGH, (before, after) => {
    if (before === after) return [];
    return [
      finding(
        after > before ? HIGH : LOW,
        category,
        after > before ? 'is raised' : 'is lowered',
        before,
        after,
      ),
    ];
  });
}

/** A ceiling that takes the place of the installation's default, which may be lower or higher, and may change. */
export function allowance(category: Category): Rule<number | undefined> {
  return optional<number>(category, HIGH, HIGH, ceiling(category));
}

export function safestWhen(safe: boolean, category: Category): Rule<boolean> {
  return (before, after) =>
    before === after
      ? []
      : [finding(after === safe ? LOW : HIGH, category, `becomes ${after}`, before, after)];
}

/** Judges each entry that a list gains or loses. */
export function members(
  category: Category,
  before: readonly string[],
  after: readonly string[],
  isSafe: { toGain: (entry: string) => boolean; toLose: (entry: string) => boolean },
): Finding[] {
  const [had, has] = [new Set(before), new Set(after)];
  const severity = (safe: boolean): Severity => (safe ? LOW : HIGH);
  return [
    ...before
      .filter((entry) => !has.has(entry))
      .map((entry) => finding(severity(isSafe.toLose(entry)), category, `loses ${entry}`, entry)),
    ...after
      .filter((entry) => !had.has(entry))
      .map((entry) => finding(severity(isSafe.toGain(entry)), category, `gains ${entry}`, undefined, entry)),
  ];
}

export const always = (): boolean => true;
export const never = (): boolean => false;
