import { diff3Merge } from 'node-diff3';
import type { Fault } from '../api/http';
import { editsBetween, withEdits, type Edits } from './edits';
import { textOf, type SourceFile } from './source-file';

export interface Merged {
  files: SourceFile[];
  /** Files that both sides changed, and that have no lines to mark: one side deleted it, or it is not text. */
  unmerged: string[];
}

const MINE = '<<<<<<< Yours';
const THEIRS = '>>>>>>> ';

/** Lays the change from `base` to `mine` over `theirs`. Lines that both have changed get conflict markers. */
export function merge(base: SourceFile[], mine: SourceFile[], theirs: SourceFile[], label: string): Merged {
  const byPath = (files: SourceFile[]) => new Map(files.map((file) => [file.path, file]));
  const [before, others] = [byPath(base), byPath(theirs)];
  const unmerged: string[] = [];
  const edits = editsBetween(base, mine).map(([path, own]): Edits[number] => {
    const [old, other] = [before.get(path), others.get(path)];
    if (other?.content === old?.content || other?.content === own?.content) return [path, own];
    const [a, o, b] = [own && textOf(own), old ? textOf(old) : '', other ? textOf(other) : null];
    if (other && a !== null && o !== null && b !== null)
      return [path, { ...other, content: mergeText(a, o, b, label), base64: false }];
    unmerged.push(path);
    return [path, own ?? other ?? null];
  });
  return { files: withEdits(theirs, edits), unmerged };
}

function mergeText(mine: string, base: string, theirs: string, label: string): string {
  const lines = (text: string): string[] => text.split(/\r?\n/);
  return diff3Merge(lines(mine), lines(base), lines(theirs))
    .flatMap(({ ok, conflict }) => ok ?? [MINE, ...conflict.a, '=======', ...conflict.b, THEIRS + label])
    .join(theirs.includes('\r\n') ? '\r\n' : '\n');
}

/** The overlaps that a merge has marked, and that are still to be settled. */
export function findMarkers(edits: Edits): Fault[] {
  return edits
    .flatMap(([, file]) => (file?.content.includes(MINE) ? [file] : []))
    .flatMap(({ path, content }) =>
      content.split(/\r?\n/).flatMap((text, index) => (text === MINE ? [overlapAt(path, index + 1)] : [])),
    );
}

const overlapAt = (file: string, line: number): Fault => ({
  code: 'OVERLAP',
  message: 'Both sides changed these lines. Keep the right ones, and delete the three markers.',
  file,
  line,
});
