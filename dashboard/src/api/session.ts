import { useSyncExternalStore } from 'react';
import { send } from './http';

/** The half of the session that proves a request comes from this origin. The other half is an HttpOnly cookie. */
const PROOF = 'x-pawl-session';

const storedProof = (): string | null => localStorage.getItem(PROOF);

export const proofHeader = (): Record<string, string> => ({ [PROOF]: storedProof() ?? '' });

function store(proof: string | null): void {
  if (proof) localStorage.setItem(PROOF, proof);
  else localStorage.removeItem(PROOF);
  // The browser tells only the other tabs.
  dispatchEvent(new StorageEvent('storage', { key: PROOF }));
}

export function onSessionChange(listener: () => void): () => void {
  const filter = ({ key }: StorageEvent): void => void ((key === PROOF || key === null) && listener());
  addEventListener('storage', filter);
  return () => removeEventListener('storage', filter);
}

/** Null when signed out. It differs from one session to the next. */
export const useSession = (): string | null => useSyncExternalStore(onSessionChange, storedProof);

export async function signIn(by: { key: string } | { link: string }): Promise<void> {
  const [name, value] = 'key' in by ? ['authorization', `Bearer ${by.key}`] : ['x-pawl-link', by.link];
  if (/[^ -~]/.test(value)) throw new Error('This holds a character that no key has. Copy it again.');
  store((await send<{ proof: string }>('/session', { headers: { [name]: value } })).proof);
}

export async function signOut(): Promise<void> {
  await send('/session', { method: 'DELETE', headers: proofHeader() });
  store(null);
}

/** For a session that the server has refused. A newer one is left alone. */
export function forgetSession(refused: Record<string, string>): void {
  if (refused[PROOF] === storedProof()) store(null);
}
