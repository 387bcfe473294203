import type { TadaDocumentNode } from 'gql.tada';
import { print } from 'graphql';
import { createClient } from 'graphql-ws';
import { hasFault, Refusal, send, type AnswerError, type Fault } from './http';
import { Intent } from './intent';
import { endSession, onSessionChange, proofHeader } from './session';

export type Operation<Result, Variables> = TadaDocumentNode<Result, Variables>;
export type Payloads = Record<string, { userErrors: readonly Fault[] }>;
export type Mutation<Result extends Payloads, Input> = Operation<Result, { input: Input }>;

const RECONNECT_MS = 1000;
const RETRY_DELAYS_MS = [500, 1500];

export async function request<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  signal?: AbortSignal,
): Promise<Result> {
  return post(JSON.stringify({ query: print(operation), variables }), {}, signal);
}

async function post<Result>(
  body: string,
  extra: Record<string, string>,
  signal?: AbortSignal,
): Promise<Result> {
  const proof = proofHeader();
  const headers = { ...proof, ...extra, 'content-type': 'application/json' };
  try {
    return (await send<{ data: Result }>('/graphql', { headers, body, signal })).data;
  } catch (error) {
    if (hasFault(error as Error, 'UNAUTHENTICATED')) endSession(proof, (error as Error).message);
    throw error;
  }
}

/**
 * Gives the mutation's payload, and throws its `userErrors`. It asks again for an answer that was lost, and then
 * throws `OUTCOME_UNKNOWN`. Sent again with the same intent and input, it still has one effect.
 */
export async function mutate<Result extends Payloads, Input>(
  mutation: Mutation<Result, Input>,
  input: NoInfer<Input>,
  intent = new Intent(),
): Promise<Result[keyof Result]> {
  return payloadOf(
    await sendOnce<Result>(JSON.stringify({ query: print(mutation), variables: { input } }), intent),
  );
}

/** For a change that is harmless to repeat, and that the server drops when its request is given up. */
export async function mutateUnless<Result extends Payloads, Input>(
  givenUp: AbortSignal,
  mutation: Mutation<Result, Input>,
  input: NoInfer<Input>,
): Promise<Result[keyof Result]> {
  return payloadOf(await request(mutation, { input }, givenUp));
}

function payloadOf<Result extends Payloads>(result: Result): Result[keyof Result] {
  const [payload] = Object.values(result) as [Result[keyof Result]];
  if (payload.userErrors.length > 0) throw new Refusal(payload.userErrors);
  return payload;
}

async function sendOnce<Result>(body: string, intent: Intent, delays = RETRY_DELAYS_MS): Promise<Result> {
  const { key, isRepeat } = intent.keyFor(body);
  try {
    const result = await post<Result>(body, { 'idempotency-key': key });
    intent.settle();
    return result;
  } catch (error) {
    // That a repeat was turned away says nothing of the first request.
    if (error instanceof Refusal && !isRepeat) {
      intent.settle();
      throw error;
    }
    const [delay, ...later] = delays;
    if (delay === undefined) throw unknownOutcome(error as Error);
    await new Promise((resolve) => setTimeout(resolve, delay));
    return sendOnce(body, intent, later);
  }
}

function unknownOutcome(last: Error): Refusal {
  const cause = hasFault(last, 'OUTCOME_UNKNOWN')
    ? 'The server is still at work on it, or was stopped.'
    : last.message;
  const message = `No answer came, so it is not known whether this was done. ${cause}\nYou can send it again as it is: it will not be done twice.`;
  return new Refusal([{ code: 'OUTCOME_UNKNOWN', message }]);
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
