import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { timeOf } from '../terminal.js';

export interface Firing {
  outcome: string;
  run: { id: string; status: string } | null;
  error: { code: string; message: string } | null;
  missed: number;
  createdAt: string;
}

export interface Trigger {
  name: string;
  agent: string | null;
  workflow: string | null;
  paused: boolean;
  lastFiring: Firing | null;
}

const FIRING = 'id outcome run { id status } error { code message } dueAt missed deliveryId createdAt';
export const TRIGGER = `name agent workflow paused lastFiring { ${FIRING} }`;

export const targetOf = ({ agent, workflow }: Trigger): string => agent ?? `workflow ${workflow}`;

export function lastFiringOf({ lastFiring: last }: Trigger): string | null {
  return last && `${timeOf(last.createdAt)} ${last.error?.code ?? last.outcome.toLowerCase()}`;
}

export function listAll<T>(session: Session, field: string, selection: string): Promise<T[]> {
  return session.api.all<T>(field, selection, { environment: ['String', session.environment] });
}

/** The newest items in the history of one schedule, webhook or notifier. */
export async function historyOf<T>(
  session: Session,
  noun: string,
  name: string,
  history: { field: string; selection: string; first: number },
): Promise<T[]> {
  const { nodes } = await session.api.query<{ nodes: { history: { nodes: T[] } }[] }>(
    `query ($environment: String, $name: String, $first: Int) {
       ${noun}s(environment: $environment, name: $name, first: 1) {
         nodes { history: ${history.field}(first: $first) { nodes { ${history.selection} } } } } }`,
    { environment: session.environment, name, first: history.first },
  );
  if (!nodes[0]) throw CliError.of('NOT_FOUND', `There is no ${noun} "${name}".`);
  return nodes[0].history.nodes;
}

export async function showFirings(
  session: Session,
  kind: string,
  name: string,
  first: number,
): Promise<void> {
  session.list(
    await historyOf<Firing>(session, kind, name, { field: 'firings', selection: FIRING, first }),
    {
      TIME: ({ createdAt }) => timeOf(createdAt),
      OUTCOME: ({ outcome, missed }) => outcome.toLowerCase() + (missed > 0 ? `, ${missed} missed` : ''),
      RUN: ({ run }) => run?.id,
      RESULT: ({ run, error }) => (error ? `${error.code} ${error.message}` : run?.status.toLowerCase()),
    },
    'It has not fired yet.',
  );
}

export async function change(session: Session, mutation: string, input: object, done: string): Promise<void> {
  const { trigger } = await session.api.mutate<{ trigger: Trigger }>(
    mutation,
    { ...input, environment: session.environment },
    'trigger { name paused }',
  );
  session.answer(trigger, `${trigger.name} is ${done}.`);
}
