import type { Type } from '@nestjs/common';
import { getMetadataArgsStorage } from 'typeorm';
import { sha256 } from '../digest.js';
import { numberParameters } from '../sql-parameters.js';

declare const ROW: unique symbol;

/** A list of columns, to write into a statement, that carries the type of the row that they make. */
export type Columns<Row> = string & { readonly [ROW]: Row };

type RowOf<Lists> = Lists extends [Columns<infer Row>, ...infer Rest]
  ? Rest extends []
    ? Row
    : Row & RowOf<Rest>
  : never;

export interface Compiled<Row> {
  /** Set when each connection is to plan it once. */
  name?: string;
  /** As PostgreSQL takes it, with numbers for names. */
  text: string;
  /** Where in the values each number's value is. */
  paths: string[][];
  /** The columns that its result has to have. */
  yields: string[];
  readonly [ROW]?: Row;
}

/** SQL whose parameters have names: `:id`, or `:change.id` for a value inside another. */
export type Statement<Row = never> = string | Compiled<Row>;

export const snakeCase = (key: string): string => key.replace(/[A-Z]/g, (upper) => `_${upper.toLowerCase()}`);

/** The columns behind these properties of an entity, or all of them if none is given. */
export function columnsOf<Entity, Key extends keyof Entity & string = keyof Entity & string>(
  entity: Type<Entity>,
  ...keys: Key[]
): Columns<Pick<Entity, Key>> {
  const all = getMetadataArgsStorage().filterColumns(entity);
  const chosen = keys.length > 0 ? keys : all.map(({ propertyName }) => propertyName as Key);
  return computed<Pick<Entity, Key>>(...chosen);
}

/** Columns that a statement works out, and names with `as`. */
export function computed<Row>(...keys: (keyof Row & string)[]): Columns<Row> {
  return keys.map(snakeCase).join(', ') as Columns<Row>;
}

/** Its rows take their type from `yields`, and a result that lacks one of those columns is refused. */
export function statement<Lists extends Columns<unknown>[]>(
  sql: string,
  ...yields: Lists
): Compiled<RowOf<Lists>> {
  const { text, names } = numberParameters(sql);
  const paths = names.map((name) => name.split('.'));
  return { text, paths, yields: yields.flatMap((columns) => columns.split(', ')) };
}

/**
 * A hot statement, which each connection plans once. It has to name its columns, so that a migration cannot change
 * its result, and its best plan must not depend on its values.
 */
export function prepared<Lists extends Columns<unknown>[]>(
  sql: string,
  ...yields: Lists
): Compiled<RowOf<Lists>> {
  const compiled = statement(sql, ...yields);
  return { ...compiled, name: sha256(compiled.text).slice(0, 32) };
}

/** The values in the statement's order. One that is there but undefined is null, and one that is not is a mistake. */
export function bind({ text, paths }: Compiled<unknown>, values: object): unknown[] {
  return paths.map((path) =>
    path.reduce<unknown>((holder, key) => {
      if (typeof holder === 'object' && holder && key in holder) return Reflect.get(holder, key);
      throw new Error(`No value for :${path.join('.')} in: ${text}`);
    }, values),
  );
}
