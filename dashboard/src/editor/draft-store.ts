import { useMemo, useSyncExternalStore } from 'react';
import { onStored, store } from '../api/storage';
import { useViewer } from '../shell/viewer';
import type { Edits } from './edits';

/** What was typed and is not deployed. It is stored at each keystroke, and every tab shows the same one. */
export interface StoredDraft {
  edits: Edits;
  note: string;
  /** The newest version that the author has taken into account, or 0. */
  basedOn: number;
}

/** Drafts that the browser has no room for. They last as long as the tab, which warns before it closes. */
const unstored = new Map<string, string>();
addEventListener('beforeunload', (event) => unstored.size > 0 && event.preventDefault());

function keep(key: string, draft: StoredDraft | null): void {
  const text = draft && JSON.stringify(draft);
  unstored.delete(key);
  try {
    store(key, text);
  } catch {
    unstored.set(key, text as string);
    store(key, null);
  }
}

export function useStoredDraft(agentId: string): {
  stored: StoredDraft | null;
  /** False when a reload would lose it. */
  isSafe: boolean;
  keep: (draft: StoredDraft | null) => void;
} {
  const key = `pawl-draft ${agentId} ${useViewer().actor}`;
  const text = useSyncExternalStore(
    (listener) => onStored(key, listener),
    () => unstored.get(key) ?? localStorage.getItem(key),
  );
  const stored = useMemo(() => JSON.parse(text ?? 'null') as StoredDraft | null, [text]);
  return { stored, isSafe: !unstored.has(key), keep: (draft) => keep(key, draft) };
}
