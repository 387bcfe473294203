import { useCallbackRef } from '@mantine/hooks';
import { useMemo } from 'react';
import { holdsWork, type DraftStore, type StoredDraft } from './draft-store';
import { editsBetween, withEdits } from './edits';
import { merge } from './merge';
import type { Mode } from '../versions/modes';
import { isSameOrigin, nameOf, type Origin, type Source } from './source';
import type { SourceFile } from './source-file';

/** Its edits are added to those that the draft has. */
export type DraftChange = Partial<Omit<StoredDraft, 'basedOn' | 'code'>>;

export interface Draft {
  /** What the edits are of. */
  base: Source;
  entrypoint: string;
  files: SourceFile[];
  changed: Set<string>;
  isEdited: boolean;
  note: string;
  mode: Mode;
  update: (change: DraftChange) => void;
  /** Moves the edits to another base, and gives the paths that could not be merged. */
  rebase: (onto: Source) => string[];
  /** What was sent has become `onto`. Whatever was typed since stays in the draft. */
  deployed: (key: string, onto: Source) => void;
}

export const originOf = ({ basedOn, code }: StoredDraft): Origin => ({ number: basedOn, code });

/** The author's edits, laid over the very files that they were made to. `usualMode` holds until there is one. */
export function useDraft({ stored, change }: DraftStore, base: Source, usualMode: Mode): Draft {
  const files = useMemo(() => withEdits(base.files, stored?.edits ?? []), [base, stored]);
  const entrypoint = stored?.entrypoint ?? base.entrypoint;
  const changed = new Set(stored?.edits.map(([path]) => path));
  const mode = (stored && holdsWork(stored) && stored.mode) || usualMode;

  const on = (onto: Source, edited: SourceFile[], named?: string) => ({
    basedOn: onto.number,
    code: onto.code,
    edits: editsBetween(onto.files, edited),
    entrypoint: named === onto.entrypoint ? undefined : named,
  });
  /** Edits of one base must never be stored as those of another, to which a second tab has just moved. */
  const write = (how: (draft: StoredDraft) => StoredDraft): void =>
    change((draft) => {
      if (!draft || !holdsWork(draft)) return how({ ...on(base, base.files), note: draft?.note ?? '', mode });
      return isSameOrigin(originOf(draft), base) ? how(draft) : draft;
    });

  // A dialog holds on to this, and may call it long after the draft has moved.
  const update = useCallbackRef(({ edits = [], ...rest }: DraftChange) =>
    write((draft) => {
      const edited = withEdits(base.files, [...draft.edits, ...edits]);
      return { ...draft, ...rest, ...on(base, edited, rest.entrypoint ?? draft.entrypoint) };
    }),
  );

  return {
    base,
    entrypoint,
    files,
    changed,
    isEdited: changed.size > 0 || entrypoint !== base.entrypoint,
    note: stored?.note ?? '',
    mode,
    update,
    rebase: (onto) => {
      const merged = merge(base.files, files, onto.files, nameOf(onto));
      write((draft) => ({ ...draft, ...on(onto, merged.files, draft.entrypoint), sent: undefined }));
      return merged.unmerged;
    },
    deployed: (key, onto) =>
      write((draft) => {
        if (draft.sent?.key !== key) return draft;
        const [sent, typed] = [withEdits(base.files, draft.sent.edits), withEdits(base.files, draft.edits)];
        const later = withEdits(onto.files, editsBetween(sent, typed));
        return { ...on(onto, later, draft.entrypoint), note: '', mode: draft.mode };
      }),
  };
}
