import { useEffect, useEffectEvent, useMemo, useState } from 'react';
import { useStoredDraft, type StoredDraft } from './draft-store';
import { editsBetween, withEdits } from './edits';
import type { SourceFile } from './source-file';

/** Files as the server has them. The number is 0 where they are no version. */
export interface Source {
  number: number;
  entrypoint: string;
  files: SourceFile[];
}

export interface Draft {
  entrypoint: string;
  files: SourceFile[];
  changed: Set<string>;
  note: string;
  basedOn: number;
  isSafe: boolean;
  update: (change: { files?: SourceFile[]; note?: string; basedOn?: number }) => void;
  discard: () => void;
  /** Whatever was typed since these files were sent stays in the draft. */
  deployed: (source: Source) => void;
}

/** The author's edits, laid over the files that the server has. */
export function useDraft(agentId: string, opened: Source): Draft {
  const [source, setSource] = useState(opened);
  const { stored, isSafe, keep } = useStoredDraft(agentId);
  const files = useMemo(() => withEdits(source.files, stored?.edits ?? []), [source, stored]);
  const note = stored?.note ?? '';
  const basedOn = stored?.edits.length ? stored.basedOn : source.number;

  const save = (draft: StoredDraft): void => keep(draft.edits.length > 0 || draft.note ? draft : null);
  const update: Draft['update'] = ({ files: edited = files, ...change }) =>
    save({ note, basedOn, ...change, edits: editsBetween(source.files, edited) });

  // A deploy that ended while the editor was closed has used the draft up.
  const dropIfDeployed = useEffectEvent(() => {
    if (stored?.edits.length && editsBetween(source.files, files).length === 0) keep(null);
  });
  useEffect(() => dropIfDeployed(), []);

  return {
    entrypoint: source.entrypoint,
    files,
    changed: new Set(editsBetween(source.files, files).map(([path]) => path)),
    note,
    // Another tab may have deployed files that this one has not loaded.
    basedOn: Math.min(basedOn, source.number),
    isSafe,
    update,
    discard: () => keep(null),
    deployed: (next) => {
      setSource(next);
      save({ note: '', basedOn: next.number, edits: editsBetween(next.files, files) });
    },
  };
}
