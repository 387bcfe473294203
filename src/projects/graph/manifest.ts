import type { ProjectGraph } from './graph.js';

/** What can be called at all, whoever asks. Tools, operations and effects are sorted. */
export type Manifest = ToolManifest[];

export interface ToolManifest {
  tool: string;
  /** False when operations that are not listed can be called too. */
  closed: boolean;
  operations: { name: string; effects: string[] }[];
}

const sorted = <T>(table: Record<string, T>): [string, T][] =>
  Object.entries(table).sort(([a], [b]) => (a < b ? -1 : 1));

export function manifestOf({ tools }: ProjectGraph): Manifest {
  return sorted(tools).map(([tool, { operations }]) => ({
    tool,
    closed: operations !== undefined,
    operations: sorted(operations ?? {}).map(([name, { effects }]) => ({
      name,
      effects: effects.toSorted(),
    })),
  }));
}
