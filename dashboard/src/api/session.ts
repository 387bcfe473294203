import { useSyncExternalStore } from 'react';
import { send } from './http';
import { onStored, store } from './storage';

/** The half of the session that proves a request comes from this origin. The other half is an HttpOnly cookie. */
const PROOF = 'x-pawl-session';
/** Why the server last refused the session. It is stored, so that every tab can say it. */
const ENDING = 'pawl-session-ending';
/** The key that last signed in. What a page holds is for that key alone. */
const ACTOR = 'pawl-session-actor';

const storedProof = (): string | null => localStorage.getItem(PROOF);

export const proofHeader = (): Record<string, string> => ({ [PROOF]: storedProof() ?? '' });

export const onSessionChange = (listener: () => void): (() => void) => onStored(PROOF, listener);

/** A session is `ended` by the server, and `closed` by its user. */
export type SessionState = 'open' | 'ended' | 'closed';

export const whyEnded = (): string | null => localStorage.getItem(ENDING);

export const sessionState = (): SessionState => (storedProof() ? 'open' : whyEnded() ? 'ended' : 'closed');

export const useSession = (): SessionState => useSyncExternalStore(onSessionChange, sessionState);

export const onActorChange = (listener: () => void): (() => void) => onStored(ACTOR, listener);

export const useActor = (): string | null =>
  useSyncExternalStore(onActorChange, () => localStorage.getItem(ACTOR));

function setSession(proof: string | null, ending: string | null = null): void {
  store(ENDING, ending);
  store(PROOF, proof);
}

export async function signIn(by: { key: string } | { link: string }): Promise<void> {
  const [name, value] = 'key' in by ? ['authorization', `Bearer ${by.key}`] : ['x-pawl-link', by.link];
  if (/[^ -~]/.test(value)) throw new Error('This holds a character that no key has. Copy it again.');
  const { proof, actor } = await send<{ proof: string; actor: string }>('/session', {
    headers: { [name]: value },
  });
  if (actor !== localStorage.getItem(ACTOR)) store(ACTOR, actor);
  setSession(proof);
}

export async function signOut(): Promise<void> {
  await send('/session', { method: 'DELETE', headers: proofHeader() });
  setSession(null);
}

/** For a session that the server has refused. A newer one is left alone. */
export function endSession(refused: Record<string, string>, why: string): void {
  if (refused[PROOF] === storedProof()) setSession(null, why);
}
