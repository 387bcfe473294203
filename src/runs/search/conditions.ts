// What narrows a list of runs by words and by time. Both work on ids, which is the order of every index of runs.
import { And, In, LessThan, MoreThanOrEqual, Raw, type FindOperator } from 'typeorm';
import { validate as isUuid } from 'uuid';
import type { Sql } from '../../platform/database/index.js';
import { FIND_MATCHES, isMatch, READ_QUERY } from './search.store.js';

const FEW_MATCHES = 2000;
const SHORT_ID = /^[0-9a-f]{8}$/;
/** An id has a server's time, and `createdAt` the database's. */
const CLOCK_SLACK_MS = 3_600_000;

type Condition<Value> = FindOperator<Value>;

export const allOf = <Value>(
  ...conditions: (Condition<Value> | null | undefined)[]
): Condition<Value> | null => {
  const given = conditions.filter((each) => !!each);
  return given.length > 0 ? And(...given) : null;
};

/** A few matches are fetched by their ids. When there are many, the newest runs soon fill a page. */
export async function idsMatching(sql: Sql, search: string): Promise<Condition<string>> {
  const text = search.trim().toLowerCase();
  const { query: words } = await sql.one(READ_QUERY, { terms: text.split(/[\s\0]+/) });
  if (words === null) return In([]);
  const query = SHORT_ID.test(text) ? `${words} | '#${text}'` : words;
  const found = await sql.rows(FIND_MATCHES, { query, limit: FEW_MATCHES + 1 });
  const own = isUuid(text) ? [text] : [];
  if (found.length <= FEW_MATCHES) return In([...own, ...found.map(({ id }) => id)]);
  return Raw((id) => (own.length > 0 ? `(${id} = :text or ${isMatch(id)})` : isMatch(id)), {
    query,
    text,
  }) as Condition<string>;
}

export function dispatchedBetween(
  since?: Date | null,
  until?: Date | null,
): { id: Condition<string> | null; createdAt: Condition<Date> | null } {
  return {
    id: allOf(
      since && MoreThanOrEqual(firstIdAt(since.getTime() - CLOCK_SLACK_MS)),
      until && LessThan(firstIdAt(until.getTime() + CLOCK_SLACK_MS)),
    ),
    createdAt: allOf(since && MoreThanOrEqual(since), until && LessThan(until)),
  };
}

const firstIdAt = (ms: number): string =>
  Math.min(Math.max(ms, 0), 2 ** 48 - 1)
    .toString(16)
    .padStart(12, '0')
    .padEnd(32, '0');
