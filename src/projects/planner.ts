import { OneAtATime, SideProcesses, type TaskLimit } from '../platform/pure.js';
import type { Built } from './artifacts/build.js';
import type { Stored } from './artifacts/formats.js';
import type { ProjectSource } from './compiler/compile.js';
import type { Comparison, ProjectTasks } from './side-main.js';

const LIMIT: TaskLimit = {
  seconds: 60,
  explain: (limit) => `The project takes more than the limit of ${limit} to check. Simplify its schemas.`,
};

const order = new OneAtATime();
const processes = new SideProcesses<ProjectTasks>(import.meta.filename, 'side-main');

/** Outside the server, so that no YAML and no schema holds up anybody's run. */
export function compileAside(files: ProjectSource, environment: string): Promise<Built> {
  return order.run(environment, () => processes.run('compile', [files, environment], LIMIT));
}

/** The two are read only when their turn has come, since a page of history compares many. */
export function compareAside(
  owner: string,
  read: () => Promise<[before: Stored | null, after: Stored]>,
): Promise<Comparison> {
  return order.run(owner, async () => processes.run('compare', await read(), LIMIT));
}
