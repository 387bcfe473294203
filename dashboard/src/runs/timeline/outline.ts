import type { UseQueryOptions } from '@tanstack/react-query';
import { request } from '../../api/client';
import { graphql, type ResultOf } from '../../api/graphql';
import { cache } from '../../api/hooks';
import type { Entry } from '../parts/journal-entry';

const OUTLINE = graphql(`
  query Outline($id: ID!, $from: Int) {
    run(id: $id) {
      id
      status
      createdAt
      finishedAt
      error {
        message
      }
      steps {
        id
        uses
        agent
      }
      children {
        id
        step
        status
        createdAt
        finishedAt
        costUsd
        agent {
          name
        }
        version {
          number
        }
        error {
          code
          message
        }
      }
      journalOutline(after: $from) {
        position
        type
        detail
        body
        bodyBytes
        createdAt
      }
    }
  }
`);

/** All that a timeline needs of one run. */
export type Outline = Omit<NonNullable<ResultOf<typeof OUTLINE>['run']>, 'journalOutline'> & {
  entries: Entry[];
  /** The journal had no more entries when it was last read. */
  isWhole: boolean;
};
export type Child = Outline['children'][number];

/** As many as `Run.journalOutline` gives. */
const PAGE_ENTRIES = 2000;
const POLL_MS = { busy: 700, waiting: 3000 };

/** Each read adds to the one before, so a long journal is drawn as it arrives, and a live one costs only its news. */
export function outlineOf(id: string): UseQueryOptions<Outline | null> {
  const queryKey = ['outline', id];
  return {
    queryKey,
    gcTime: 60_000,
    queryFn: async ({ signal }) => {
      const known = cache.getQueryData<Outline | null>(queryKey)?.entries ?? [];
      const { run } = await request(OUTLINE, { id, from: known.at(-1)?.position }, signal);
      if (!run) return null;
      const { journalOutline: more, ...facts } = run;
      return { ...facts, entries: known.concat(more as Entry[]), isWhole: more.length < PAGE_ENTRIES };
    },
    refetchInterval: ({ state: { data, error } }) => {
      if (error) return POLL_MS.waiting;
      if (!data || !data.isWhole) return !!data && 1;
      return !data.finishedAt && POLL_MS[data.status === 'SUSPENDED' ? 'waiting' : 'busy'];
    },
  };
}
