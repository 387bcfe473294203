import { useSyncExternalStore } from 'react';
import type { SourceFile } from './source-file';

export interface Draft {
  files: SourceFile[];
  /** The files as they were last loaded or deployed. */
  saved: SourceFile[];
  /** The newest version that the author has taken into account, or 0. */
  basedOn: number;
}

/** By agent. A draft outlives its editor, so looking at a run or a version loses no edit. */
const drafts = new Map<string, Draft>();
const listeners = new Set<() => void>();

export function changedPaths({ files, saved }: Pick<Draft, 'files' | 'saved'>): Set<string> {
  const before = new Map(saved.map(({ path, content }) => [path, content]));
  const changed = files.filter(({ path, content }) => before.get(path) !== content).map(({ path }) => path);
  for (const { path } of files) before.delete(path);
  return new Set([...changed, ...before.keys()]);
}

export const findDraft = (agentId: string): Draft | undefined => drafts.get(agentId);

export function storeDraft(agentId: string, draft: Draft | null): void {
  if (draft) drafts.set(agentId, draft);
  else drafts.delete(agentId);
  listeners.forEach((listener) => listener());
}

function onChange(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export const useDraft = (agentId: string): Draft | undefined =>
  useSyncExternalStore(onChange, () => findDraft(agentId));

addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some((draft) => changedPaths(draft).size > 0)) event.preventDefault();
});
