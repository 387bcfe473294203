import { readdirSync, readFileSync } from 'node:fs';

function statusOf(pid: number) {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, parent] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return { state, parent: Number(parent), name: stat.slice(stat.indexOf('(') + 1, stat.lastIndexOf(')')) };
  } catch {
    return null;
  }
}

export const isAlive = (pid: number) => !['Z', undefined].includes(statusOf(pid)?.state);

export const parentOf = (pid: number) => statusOf(pid)?.parent;
export const nameOf = (pid: number) => statusOf(pid)?.name;

/** Parents come before their children. */
export function descendantsOf(root: number) {
  const all = readdirSync('/proc')
    .map(Number)
    .filter(Boolean)
    .map((pid) => ({ pid, parent: statusOf(pid)?.parent }));
  const below = (pid: number): number[] =>
    all.filter(({ parent }) => parent === pid).flatMap((child) => [child.pid, ...below(child.pid)]);
  return below(root);
}
