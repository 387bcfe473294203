import type { CallName } from './grants.js';
import type { ProjectGraph } from './graph.js';
import { operationOf, type Operation } from './operations.js';

/** What can be called at all, whoever asks. Tools, operations and effects are sorted. */
export type Manifest = ToolManifest[];

export interface ToolManifest {
  tool: string;
  /** False when operations that are not listed can be called too. */
  closed: boolean;
  operations: { name: string; effects: string[] }[];
}

/** A manifest for looking up: the effects of each operation, by tool. An open tool has null. */
export type Boundary = ReadonlyMap<string, ReadonlyMap<string, string[]> | null>;

export function boundaryOf(manifest: Manifest): Boundary {
  return new Map(
    manifest.map(({ tool, closed, operations }) => [
      tool,
      closed ? new Map(operations.map(({ name, effects }) => [name, effects])) : null,
    ]),
  );
}

/**
 * What holds for a call, or null when it cannot be made. The graph says how, and the stored manifest bounds it, so
 * a run can do no more than an auditor reads there.
 */
export function callableOperation(
  { graph, boundary }: { graph: ProjectGraph; boundary: Boundary },
  call: CallName,
): Operation | null {
  const [tool, listed] = [graph.tools[call.tool], boundary.get(call.tool)];
  const effects = listed === null ? [] : listed?.get(call.operation);
  const operation = tool && operationOf(tool, call.operation);
  if (!operation || !effects) return null;
  return { ...operation, effects: [...new Set([...operation.effects, ...effects])] };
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
