import { DomainError, readSettings, throwFaults, type Fault } from '../../platform/index.js';
import { readUploads, type Upload } from '../../platform/storage/index.js';
import { loadProject } from '../../projects/compiler/compile.js';
import { SnapshotSettings } from '../../snapshots/snapshots.settings.js';

export interface Validation {
  name: string;
  environments: string[];
  warnings: string[];
}

/** Makes the server's own checks here. With no environment named, it makes them for every overlay too. */
export function validate(uploads: Upload[], environment?: string): Validation {
  const files = readUploads(uploads, readSettings(SnapshotSettings, process.env));
  const first = environment ?? 'default';
  const { graph, warnings, overlays } = loadProject(files, first);
  const others = environment ? [] : overlays.filter((overlay) => overlay !== first);
  throwFaults(others.flatMap((overlay) => faultsIn(files, overlay)));
  return { name: graph.name, environments: [first, ...others], warnings };
}

function faultsIn(files: Map<string, Buffer>, environment: string): Fault[] {
  try {
    loadProject(files, environment);
    return [];
  } catch (error) {
    if (!(error instanceof DomainError)) throw error;
    return error.faults.map((fault) => ({ ...fault, message: `In "${environment}": ${fault.message}` }));
  }
}
