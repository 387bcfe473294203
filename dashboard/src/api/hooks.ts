import {
  keepPreviousData,
  MutationCache,
  QueryClient,
  useInfiniteQuery,
  useQuery,
  type UseQueryResult,
} from '@tanstack/react-query';
import { print } from 'graphql';
import { useEffect, useEffectEvent, useId, useMemo, useState } from 'react';
import { request, subscribe, type Operation } from './client';
import { hasFault, Refusal } from './http';
import { onActorChange, onSessionChange, sessionState } from './session';

export const POLL_MS = 5000;
/** How long Back finds a list as it was left, with all the pages that had been loaded. */
const KEPT_MS = 3_600_000;

/** Reads again whatever is on the screen. */
export const refresh = (): void => void cache.invalidateQueries();

export const cache: QueryClient = new QueryClient({
  mutationCache: new MutationCache({ onSettled: refresh }),
  defaultOptions: {
    // The server is often on this machine, so being offline says nothing.
    queries: {
      networkMode: 'always',
      gcTime: KEPT_MS,
      retry: (count, error) => count < 1 && !(error instanceof Refusal),
    },
    mutations: { networkMode: 'always' },
  },
});
onActorChange(() => cache.clear());
// A page outlasts a session that the server ended, so that what was typed is there after the next sign-in.
onSessionChange(() => {
  if (sessionState() === 'closed') return cache.clear();
  cache.removeQueries({ type: 'inactive' });
  if (sessionState() === 'open') refresh();
});

/** What a view needs in order to show a read that is loading, has failed or is done. */
export interface Reading<Data> {
  data: Data | undefined;
  error: Error | null;
  refetch: () => unknown;
}

export interface ReadOptions<Result> {
  /** `once` is for what is costly, or never changes. Anything else is polled while its tab is visible. */
  once?: boolean;
  /** Polling stops once this holds. */
  until?: (result: Result) => boolean;
}

export function useData<Result, Variables>(
  query: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  { once, until }: ReadOptions<Result> = {},
): UseQueryResult<Result> {
  // A read that is made once belongs to its view, so the next view makes its own.
  const view = useId();
  return useQuery({
    queryKey: [print(query), variables, once && view],
    queryFn: ({ signal }) => request(query, variables, signal),
    refetchInterval: ({ state: { data } }) => !once && !(data && until?.(data)) && POLL_MS,
    ...(once && { staleTime: 'static', gcTime: 0 }),
  });
}

interface Connection<Node> {
  nodes: Node[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Pages<Node> extends Reading<Node[]> {
  /** Absent once the last page is in. */
  more?: { load: () => void; loading: boolean };
}

export function usePages<Result, Variables extends { after?: string | null }, Node>(
  query: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  connectionOf: (result: Result) => Connection<Node> | undefined,
): Pages<Node> {
  const { data, error, refetch, hasNextPage, fetchNextPage, isFetching } = useInfiniteQuery({
    queryKey: [print(query), variables],
    queryFn: async ({ pageParam, signal }) => {
      const read = (first?: number) => request(query, { ...variables, first, after: pageParam }, signal);
      // A query whose items can be too large for one response declares `$first`, and then gets them one by one.
      const result = await read().catch((error: Error) => {
        if (!hasFault(error, 'LIMIT_EXCEEDED')) throw error;
        return read(1);
      });
      return connectionOf(result) ?? null;
    },
    initialPageParam: null as string | null,
    getNextPageParam: (page) => (page?.pageInfo.hasNextPage ? page.pageInfo.endCursor : null),
    placeholderData: keepPreviousData,
    // A poll reads every loaded page again, so a long list is polled less often.
    refetchInterval: ({ state }) => POLL_MS * (state.data?.pages.length ?? 1),
  });
  const nodes = useMemo(() => data?.pages.flatMap((page) => page?.nodes ?? []), [data]);
  const more = { load: () => void fetchNextPage({ cancelRefetch: false }), loading: isFetching };
  return { data: nodes, error, refetch, more: hasNextPage ? more : undefined };
}

export interface Stream<State> {
  /** Null until the first event has come. */
  data: State | null;
  error?: Error;
  ended?: boolean;
}

/** Folds a subscription's events into one value. */
export function useStream<Result, State>(
  subscription: Operation<Result, { id: string }>,
  id: string | undefined,
  fold: (before: State | null, event: Result) => State,
): Stream<State> {
  const [state, setState] = useState<Stream<State> & { id: string }>();
  const folded = useEffectEvent(fold);
  useEffect(() => {
    if (!id) return;
    let data: State | null = null;
    return subscribe(
      subscription,
      { id },
      {
        next: (event, first) => setState({ id, data: (data = folded(first ? null : data, event)) }),
        refused: (error) => setState({ id, data, error }),
        ended: () => setState((before) => ({ ...(before?.id === id && before), id, data, ended: true })),
      },
    );
  }, [subscription, id]);
  return state && state.id === id ? state : { data: null };
}
