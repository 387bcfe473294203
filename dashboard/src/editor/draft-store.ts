import { useMemo, useSyncExternalStore } from 'react';
import { onStored, store } from '../api/storage';
import { useViewer } from '../shell/viewer';
import type { Edits } from './edits';
import type { Mode } from '../versions/modes';
import type { DeployOptions } from './send-deploy';

/** What was typed and is not deployed. It is stored at each keystroke, and every tab shows the same one. */
export interface StoredDraft {
  /** The version that the edits are of. With 0, they are of `code`, or else of the template. */
  basedOn: number;
  code?: string;
  edits: Edits;
  entrypoint?: string;
  note: string;
  mode?: Mode;
  /** The last deploy, which is stored before it is sent, so that any tab can find out what came of it. */
  sent?: { key: string; edits: Edits; options: DeployOptions };
}

export interface DraftStore {
  stored: StoredDraft | null;
  /** False when a reload would lose it. */
  isSafe: boolean;
  /** It is given the draft as it is now, which another tab may have changed. */
  change: (how: (draft: StoredDraft | null) => StoredDraft | null) => void;
  /** A draft that this browser holds for another key, as after that key was replaced. */
  foreign?: { actor: string; take: () => void };
}

/** Drafts that the browser has no room for. They last as long as the tab, which warns before it closes. */
const unstored = new Map<string, string>();
addEventListener('beforeunload', (event) => unstored.size > 0 && event.preventDefault());

const read = (key: string): string | null => unstored.get(key) ?? localStorage.getItem(key);
const parse = (text: string | null): StoredDraft | null => JSON.parse(text ?? 'null') as StoredDraft | null;

function keep(key: string, text: string | null): void {
  unstored.delete(key);
  try {
    store(key, text);
  } catch {
    unstored.set(key, text as string);
    store(key, null);
  }
}

/** Whether it is tied to its base. A note alone goes with whatever is newest. */
export const holdsWork = ({ edits, entrypoint, sent }: StoredDraft): boolean =>
  edits.length > 0 || entrypoint !== undefined || sent !== undefined;

export function useDraftStore(agentId: string): DraftStore {
  const prefix = `pawl-draft ${agentId} `;
  const key = prefix + useViewer().actor;
  const text = useSyncExternalStore(
    (listener) => onStored(key, listener),
    () => read(key),
  );
  const stored = useMemo(() => parse(text), [text]);
  const other = stored
    ? undefined
    : [...unstored.keys(), ...Object.keys(localStorage)].find((each) => each.startsWith(prefix));
  const take = (from: string): void => {
    const taken = read(from);
    keep(from, null);
    keep(key, taken);
  };
  return {
    stored,
    isSafe: !unstored.has(key),
    change: (how) => {
      const draft = how(parse(read(key)));
      keep(key, draft && (draft.note || holdsWork(draft)) ? JSON.stringify(draft) : null);
    },
    foreign: other ? { actor: other.slice(prefix.length), take: () => take(other) } : undefined,
  };
}
