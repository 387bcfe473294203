import type { SourceFile } from './source-file';

/** By path: the file as it now is, or null where it was deleted. */
export type Edits = [path: string, file: SourceFile | null][];

export function editsBetween(before: SourceFile[], after: SourceFile[]): Edits {
  const left = new Map(before.map(({ path, content }) => [path, content]));
  const edits: Edits = [];
  for (const file of after) {
    if (left.get(file.path) !== file.content) edits.push([file.path, file]);
    left.delete(file.path);
  }
  for (const path of left.keys()) edits.push([path, null]);
  return edits;
}

export function withEdits(files: SourceFile[], edits: Edits): SourceFile[] {
  const byPath = new Map([...files.map((file): Edits[number] => [file.path, file]), ...edits]);
  return [...byPath.values()].filter((file) => file !== null);
}
