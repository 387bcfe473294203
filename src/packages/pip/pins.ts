// pip can be held to a version, but not asked to prefer one. So it is held to a lock file, and let go where it must be.
import { ToolFailedError } from '../build-sandbox.js';
import type { Release } from '../installer.js';
import { isSameRelease } from '../lock-file.js';
import { urlOf } from '../mirror.js';
import type { Package } from '../package.entity.js';
import { pinsOf } from './upstream.js';

/** Resolves under these further constraints. It throws a `ToolFailedError` if they cannot be met. */
type Resolve = (constraints: string[]) => Promise<Package[]>;

interface Pin {
  name: string;
  files: Package[];
}

/** Takes the locked versions of as many packages as it can, and the highest of the others. */
export async function resolvePreferring(
  locked: Release[],
  wanted: string[],
  offered: readonly Package[],
  resolve: Resolve,
): Promise<Package[]> {
  const pins = [...new Set([...locked.map(({ name }) => name), ...wanted])].flatMap((name) => {
    const all = offered.filter((file) => file.name === name);
    // Naming a package's only file decides nothing, and spares pip the search for it.
    const files = all.filter((file) => all.length === 1 || locked.some((each) => isSameRelease(file, each)));
    return files.length > 0 ? [{ name, files }] : [];
  });
  const attempt = (held: Pin[]): Promise<Package[] | null> =>
    resolve(held.flatMap(constraintOf)).catch((error: unknown) => {
      if (error instanceof ToolFailedError) return null;
      throw error;
    });

  const exact = pins.length > 0 && (await attempt(pins));
  if (exact) return exact;

  let chosen = await resolve([]);
  const isMet = ({ name, files }: Pin): boolean =>
    chosen.every((file) => file.name !== name || files.includes(file));
  const held = pins.filter(isMet);
  const holdSomeOf = async (group: Pin[]): Promise<void> => {
    const half = Math.ceil(group.length / 2);
    for (const part of group.length > 1 ? [group.slice(0, half), group.slice(half)] : []) {
      const closer = await attempt([...held, ...part]);
      if (closer) {
        chosen = closer;
        held.push(...part);
      } else await holdSomeOf(part);
    }
  };
  await holdSomeOf(pins.filter((pin) => !isMet(pin)));
  return chosen;
}

function constraintOf({ name, files }: Pin): string[] {
  const [only, other] = files;
  return only && !other ? [`${name} @ ${urlOf(only)}#sha256=${only.digest}`] : pinsOf(files);
}
