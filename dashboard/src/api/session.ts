import { useSyncExternalStore } from 'react';
import { send } from './http';
import { onStored, store } from './storage';

/** The half of the session that proves a request comes from this origin. The other half is an HttpOnly cookie. */
const PROOF = 'x-pawl-session';

const storedProof = (): string | null => localStorage.getItem(PROOF);

export const proofHeader = (): Record<string, string> => ({ [PROOF]: storedProof() ?? '' });

export const onSessionChange = (listener: () => void): (() => void) => onStored(PROOF, listener);

/** Null when signed out. It differs from one session to the next. */
export const useSession = (): string | null => useSyncExternalStore(onSessionChange, storedProof);

export async function signIn(by: { key: string } | { link: string }): Promise<void> {
  const [name, value] = 'key' in by ? ['authorization', `Bearer ${by.key}`] : ['x-pawl-link', by.link];
  if (/[^ -~]/.test(value)) throw new Error('This holds a character that no key has. Copy it again.');
  store(PROOF, (await send<{ proof: string }>('/session', { headers: { [name]: value } })).proof);
}

export async function signOut(): Promise<void> {
  await send('/session', { method: 'DELETE', headers: proofHeader() });
  store(PROOF, null);
}

/** For a session that the server has refused. A newer one is left alone. */
export function forgetSession(refused: Record<string, string>): void {
  if (refused[PROOF] === storedProof()) store(PROOF, null);
}
