import type { StdioOptions } from 'node:child_process';
import { openSync, readdirSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';

const CLOSE_ON_EXEC = 0o2000000;

let covers: (number | 'ignore')[] | undefined;

/** A child's `own` descriptors, and no others. */
export function descriptors(own: Exclude<StdioOptions, string>): StdioOptions {
  covers ??= coverInherited();
  return [...own, ...covers.slice(own.length)];
}

/** Whatever started the server may have left descriptors open in it, which would be passed on. */
function coverInherited(): (number | 'ignore')[] {
  const inherited = readdirSync('/proc/self/fd').map(Number).filter(survivesExec);
  const nothing = openSync(devNull, 'r');
  return Array.from({ length: Math.max(...inherited) + 1 }, (_, each) =>
    inherited.includes(each) ? nothing : 'ignore',
  );
}

function survivesExec(descriptor: number): boolean {
  try {
    const [, flags = ''] =
      /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, 'latin1')) ?? [];
    return (Number.parseInt(flags, 8) & CLOSE_ON_EXEC) === 0;
  } catch {
    return false; // It has been closed since it was listed.
  }
}
