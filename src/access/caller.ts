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

/** Who is asking. Every service method takes one, and checks it. */
export interface Caller {
  /** Null for the admin, who may act in any environment. */
  environment: string | null;
  scopes: readonly Scope[];
  /** The name that the change log records. */
  actor: string;
  /** Its API key, if it came with one. Revoking that stops the triggers that it sets. */
  keyId?: string;
}

export function adminCaller(actor = 'admin'): Caller {
  return { environment: null, scopes: Object.values(Scope), actor };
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
  if (caller.environment !== null) throw new RequestError('FORBIDDEN', 'This needs the admin key.');
}

/** For look-ups by id, where another environment's record has to look like no record at all. */
export function canSee(caller: Caller, environment: string): boolean {
  return caller.environment === null || caller.environment === environment;
}
