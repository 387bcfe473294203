import { RequestError } from '../platform/index.js';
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
  if (!limit || !session || typeof session !== 'string' || session.startsWith(`${limit.namespace}/`))
    return session;
  return `${limit.namespace}/${session}`;
}
