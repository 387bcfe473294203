import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';

/** Reads one of a cgroup's files. One that it lacks is empty. */
export type Cgroup = (file: string) => string;

/** The cgroups of either version that hold this process under a controller, from its own up to the root. */
export function cgroupsOf(
  controller: string,
  membership = readFileSync('/proc/self/cgroup', 'latin1'),
  root = '/sys/fs/cgroup',
): Cgroup[] {
  const groups = membership.split('\n').map((line) => /^\d+:([^:]*):(.*)$/.exec(line) ?? []);
  const [, names, path] =
    groups.find(([, names]) => names?.split(',').includes(controller)) ??
    groups.find(([, names]) => names === '') ??
    [];
  // A container is often told of a longer path than it is shown.
  return lineageOf(path)
    .map((group) => join(root, names ? controller : '', group))
    .filter((folder) => existsSync(folder))
    .map(
      (folder) => (file) =>
        existsSync(join(folder, file)) ? readFileSync(join(folder, file), 'latin1') : '',
    );
}

const lineageOf = (group?: string): string[] =>
  group === undefined ? [] : group === '/' ? [group] : [group, ...lineageOf(dirname(group))];
