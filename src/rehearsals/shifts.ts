// A guest keeps its clock readings and random values by their place in the code, and an edit moves those places.
import { diffLines, diffWordsWithSpace, type Change } from 'diff';

/** From each place on, how far away it was before the edit. Null for what is new. */
export type Shifts = [from: number, by: number | null][];

/**
 * A text with more edits has been written anew, and has few places to find again. The work grows with their square.
 * The time only stops a vast text of equal lines: were it short, a verdict would depend on how busy the worker is.
 */
const PATIENCE = { edits: 1000, ms: 2000 };

/** By character, counted from 0. */
export function shiftsOfPositions(before: string, after: string): Shifts {
  const shifts: Shifts = [];
  let [was, is] = [0, 0];
  for (const { value, added, removed } of changesOf(before, after)) {
    if (!removed) shifts.push([is, added ? null : was - is]);
    if (!added) was += value.length;
    if (!removed) is += value.length;
  }
  return shifts;
}

/** By line, counted from 1. A line that was changed is taken for the one with which it shares the most. */
export function shiftsOfLines(before: string, after: string): Shifts {
  const origins = new Map<number, { by: number; shared: number }>();
  let [was, is] = [1, 1];
  for (const { value, added, removed } of changesOf(before, after)) {
    const pieces = value.split('\n');
    for (const [index, piece] of added || removed ? [] : pieces.entries()) {
      const shared = piece.trim().length;
      if (shared > (origins.get(is + index)?.shared ?? 0)) origins.set(is + index, { by: was - is, shared });
    }
    if (!added) was += pieces.length - 1;
    if (!removed) is += pieces.length - 1;
  }
  const shifts: Shifts = [];
  for (let line = 1; line <= is; line++) {
    const by = origins.get(line)?.by ?? null;
    if (shifts.at(-1)?.[1] !== by) shifts.push([line, by]);
  }
  return shifts;
}

/** Line by line, and word by word where lines took the place of others. */
function changesOf(before: string, after: string): Change[] {
  const deadline = performance.now() + PATIENCE.ms;
  const lines = diffLines(before, after, { maxEditLength: PATIENCE.edits, timeout: PATIENCE.ms }) ?? [];
  const maxEditLength = Math.ceil(PATIENCE.edits / Math.sqrt(lines.filter(({ removed }) => removed).length));
  return lines.flatMap((change, index) => {
    const [previous, next] = [lines[index - 1], lines[index + 1]];
    if (change.added && previous?.removed) return [];
    if (!change.removed || !next?.added) return [change];
    const timeout = Math.max(1, deadline - performance.now());
    return diffWordsWithSpace(change.value, next.value, { maxEditLength, timeout }) ?? [change, next];
  });
}
