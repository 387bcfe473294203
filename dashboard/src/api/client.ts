import type { TadaDocumentNode } from 'gql.tada';
import { print } from 'graphql';
import { createClient } from 'graphql-ws';
import { hasFault, Refusal, send, type AnswerError, type Fault } from './http';
import { forgetSession, onSessionChange, proofHeader } from './session';

export type Operation<Result, Variables> = TadaDocumentNode<Result, Variables>;
export type Payloads = Record<string, { userErrors: readonly Fault[] }>;
export type Mutation<Result extends Payloads, Input> = Operation<Result, { input: Input }>;

const RECONNECT_MS = 1000;

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Result> {
  const proof = proofHeader();
  const headers = { ...proof, 'content-type': 'application/json' };
  const body = JSON.stringify({ query: print(operation), variables });
  try {
    return (await send<{ data: Result }>('/graphql', { headers, body, signal })).data;
  } catch (error) {
    if (hasFault(error as Error, 'UNAUTHENTICATED')) forgetSession(proof);
    throw error;
  }
}

/** Gives the mutation's payload, and throws its `userErrors`. */
export async function mutate<Result extends Payloads, Input>(
  mutation: Mutation<Result, Input>,
  input: NoInfer<Input>,
): Promise<Result[keyof Result]> {
  const [payload] = Object.values(await request(mutation, { input })) as [Result[keyof Result]];
  if (payload.userErrors.length > 0) throw new Refusal(payload.userErrors);
  return payload;
}

const sockets = createClient({
  url: `${location.origin.replace('http', 'ws')}/graphql`,
  connectionParams: proofHeader,
  retryAttempts: 0,
});
onSessionChange(() => sockets.terminate());

export interface Listener<Result> {
  /** `first` is true again after a lost connection, when the subscription starts over. */
  next: (result: Result, first: boolean) => void;
  refused: (error: Refusal) => void;
  ended: () => void;
}

/** Returns the function that unsubscribes. */
export function subscribe<Result, Variables extends Record<string, unknown>>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  listener: Listener<Result>,
): () => void {
  let stop: () => void;
  let stopped = false;
  const start = (): void => {
    let count = 0;
    stop = sockets.subscribe<Result>(
      { query: print(operation), variables },
      {
        next: ({ data, errors }) =>
          errors ? listener.refused(Refusal.of(errors)) : listener.next(data as Result, count++ === 0),
        error: (error) => {
          if (Array.isArray(error)) return listener.refused(Refusal.of(error as AnswerError[]));
          const timer = setTimeout(start, RECONNECT_MS);
          stop = () => clearTimeout(timer);
        },
        complete: () => stopped || listener.ended(),
      },
    );
  };
  start();
  return () => {
    stopped = true;
    stop();
  };
}
