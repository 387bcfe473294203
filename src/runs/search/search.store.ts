import { computed, statement } from '../../platform/database/index.js';

/** Each term is a phrase, such as `A-17`, whose last word may be cut short. Null when there is no word in any. */
export const READ_QUERY = statement(
  `select string_agg(phrase::text || ':*', ' & ') as query
   from unnest(:terms::text[]) as term, phraseto_tsquery('simple', pawl.plain_words(term)) as phrase
   where numnode(phrase) > 0`,
  computed<{ query: string | null }>('query'),
);

/** With the limit in sight, the planner would read the table from its start, and all of it when nothing matches. */
export const FIND_MATCHES = statement(
  `with matches as materialized (select run_id from pawl.run_words where words @@ :query::tsquery)
   select run_id as id from matches limit :limit`,
  computed<{ id: string }>('id'),
);

export const isMatch = (id: string): string =>
  `exists (select from pawl.run_words where run_id = ${id} and words @@ cast(:query as tsquery))`;
