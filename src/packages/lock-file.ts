// How a version's lock compares with the lock file that its author's own tool wrote.
import type { Fault } from '../platform/index.js';
import { Runtime, type Lock } from '../runtimes/index.js';
import type { LockFile, Release } from './installer.js';

const MAX_NAMED = 30;

/** A package that was installed at another version than the lock file has. */
export interface Departure extends Release {
  /** Empty if the lock file does not have the package. */
  wanted: Release[];
}

export const isSameRelease = (a: Release, b: Release): boolean =>
  a.name === b.name && a.version === b.version;

export function departuresOf({ packages }: Pick<Lock, 'packages'>, lockFile: LockFile): Departure[] {
  return packages
    .map(({ name, version }) => ({
      name,
      version,
      wanted: lockFile.packages.filter((each) => each.name === name),
    }))
    .filter((used) => !used.wanted.some((each) => isSameRelease(each, used)));
}

export function describeDepartures(
  runtime: Runtime,
  { file }: LockFile,
  departures: Departure[],
  isAllowed: (release: Release) => boolean,
): Fault {
  const named = departures.slice(0, MAX_NAMED);
  const changes = named.map(({ name, version, wanted }) => {
    const locked = wanted.map((each) => each.version).join(' or ');
    return `${name} ${version} ${locked ? `in place of ${locked}` : 'which it lacks'}`;
  });
  if (departures.length > named.length) changes.push(`and ${departures.length - named.length} more`);
  const specs = named
    .flatMap(({ wanted }) => wanted.filter((each) => !isAllowed(each)))
    .map(({ name, version }) => `${name}${runtime === Runtime.NODE ? '@' : '=='}${version}`)
    // It is offered as a command, and a lock file may hold anything.
    .filter((spec) => /^[\w@][\w@/.=+-]*$/.test(spec));
  const remedy =
    specs.length > 0
      ? `An admin can allow the locked versions: pawl packages allow ${runtime.toLowerCase()} ${[...new Set(specs)].join(' ')}`
      : 'It does not fit the requirements, so update it.';
  return {
    code: 'LOCK_DEPARTED',
    message: `This deploy departs from ${file}: ${changes.join(', ')}. ${remedy}`,
    file,
  };
}
