import { DomainError, RequestError } from '../platform/index.js';
import type { Caller } from './caller.js';

type Target = { agent?: string | null; workflow?: string | null };

export function mayRun({ limit }: Caller, { agent, workflow }: Target): boolean {
  return !limit || (workflow ? limit.workflows.includes(workflow) : limit.agents.includes(agent ?? ''));
}

/** The refusal is the same whether or not the target exists. */
export function authorizeTarget(caller: Caller, target: Target): void {
  if (!caller.limit || mayRun(caller, target)) return;
  const { agents, workflows } = caller.limit;
  const names = [...agents, ...workflows.map((name) => `the workflow ${name}`)];
  throw new RequestError('FORBIDDEN', `This key may run only ${names.join(', ')}.`);
}

/** For what belongs to the whole environment, and outlasts a run. */
export function authorizeUnlimited({ limit }: Caller): void {
  if (limit) throw new RequestError('FORBIDDEN', 'This needs a key that is not limited to named agents.');
}

/** A child was created by whoever started its parent. */
export const isOwnRun = ({ limit, actor }: Caller, { createdBy }: { createdBy: string }): boolean =>
  !limit || createdBy === actor;

/** A session is a memory, so a limited key must not be able to name anybody else's. */
export function sessionFor({ limit }: Caller, session?: string | null): string | null | undefined {
  if (!limit || !session || typeof session !== 'string') return session;
  const prefix = `${limit.namespace}/`;
  // Taken as it stands, one user's "site/ada" would be another's "ada".
  if (!session.startsWith(prefix)) return prefix + session;
  throw new DomainError(
    'INVALID_INPUT',
    `Leave "${prefix}" off the session's name. Pawl adds it for this key.`,
    {
      field: 'session',
    },
  );
}

/** The name by which the caller reaches the session of a run of its own. */
export const ownNameOf = ({ limit }: Caller, session: string | null): string | null =>
  limit && session ? session.slice(limit.namespace.length + 1) : session;
