import { RequestError } from '../platform/index.js';
import { DEFAULT_ENVIRONMENT } from './pure.js';

export enum Scope {
  READ = 'READ',
  RUN = 'RUN',
  DEPLOY = 'DEPLOY',
  APPLY = 'APPLY',
  APPROVE = 'APPROVE',
}

export { DEFAULT_ENVIRONMENT };

export interface KeyLimit {
  agents: readonly string[];
  workflows: readonly string[];
  /** What its sessions' names begin with. It is the key's name, so that the key's successor has them too. */
  namespace: string;
}

/** Who is asking. Every service method takes one, and checks it. */
export type Caller = {
  scopes: readonly Scope[];
  /** The name that the change log records. */
  actor: string;
  /** Its API key, if it came with one. Revoking that stops the triggers that it sets. */
  keyId?: string;
  /** Set when it may start only these, and see only the runs that it has started. It goes with RUN alone. */
  limit?: KeyLimit;
  /** For a trigger: the ids of the keys that set it, and the name of whoever created it. */
  sponsors?: string[];
} & ({ environment: string } | { environment: null; admin: true });

/** It may act in any environment, and on the installation itself. */
export function adminCaller(actor = 'admin'): Caller {
  return { admin: true, environment: null, scopes: Object.values(Scope), actor };
}

/** The one environment that a caller may see, or null for the admin. Leaving it out never makes an admin. */
export function environmentOf(caller: Caller): string | null {
  if (typeof caller.environment === 'string') return caller.environment;
  if (caller.admin === true) return null;
  throw new RequestError('FORBIDDEN', 'This caller has no environment. Give it one, or use adminCaller().');
}

/** Checks the scope (one of them, if several are given), and returns the environment to act in. */
export function authorize(caller: Caller, needed: Scope | Scope[], environment?: string | null): string {
  const scopes = [needed].flat();
  if (!scopes.some((scope) => caller.scopes.includes(scope))) {
    throw new RequestError('FORBIDDEN', `This needs a key with the ${scopes.join(' or ')} scope.`);
  }
  const target = environment ?? caller.environment ?? DEFAULT_ENVIRONMENT;
  if (!canSee(caller, target)) {
    throw new RequestError('FORBIDDEN', `This key belongs to the environment "${caller.environment}".`);
  }
  return target;
}

export function authorizeAdmin(caller: Caller): void {
  // The admin can make a key with any scope, so one that was given fewer could take the rest.
  const hasEveryScope = Object.values(Scope).every((scope) => caller.scopes.includes(scope));
  if (environmentOf(caller) !== null || !hasEveryScope)
    throw new RequestError('FORBIDDEN', 'This needs the admin key.');
}

/** For look-ups by id, where another environment's record has to look like no record at all. */
export function canSee(caller: Caller, environment: string): boolean {
  return (environmentOf(caller) ?? environment) === environment;
}
