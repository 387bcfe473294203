import { text } from 'node:stream/consumers';
import semver from 'semver';
import type { WorkFolder } from '../../sandbox/index.js';
import { splitSpec } from './package-file.js';

export interface Placed {
  name?: string;
  version: string;
  inBundle?: boolean;
  dependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  bundleDependencies?: string[];
  peerDependencies?: Record<string, string>;
  peerDependenciesMeta?: object;
}

export interface Lockfile {
  packages: Record<string, Placed>;
}

export const idOf = ({ name, version }: { name: string; version: string }): string => `${name}@${version}`;

/** `alias` is the name by which others ask for it, which is mostly its real one. */
type Named = Placed & { name: string; alias: string };

/** The packages of a lockfile that have a tarball of their own, under their real names. */
export function placedIn(lockfile: string): Named[] {
  return Object.entries((JSON.parse(lockfile) as Lockfile).packages)
    .filter(([path, { inBundle }]) => path !== '' && !inBundle)
    .map(([path, placed]) => {
      const alias = path.replace(/^.*node_modules\//, '');
      return { ...placed, name: placed.name ?? alias, alias };
    });
}

/** The optional dependencies that nothing in the lockfile meets. npm writes such a file, and then refuses to install it. */
export function unmetIn(lockfile: string): string[] {
  const placed = placedIn(lockfile);
  const isMet = (name: string, range: string): boolean =>
    !semver.validRange(range) ||
    placed.some(
      (each) => each.name === name && semver.satisfies(each.version, range, { includePrerelease: true }),
    );
  return placed
    .flatMap(({ optionalDependencies = {} }) => Object.entries(optionalDependencies))
    .map(([name, range]): [string, string] =>
      range.startsWith('npm:') ? splitSpec(range.slice(4)) : [name, range],
    )
    .filter(([name, range]) => !isMet(name, range))
    .map(([name, version]) => idOf({ name, version }));
}

/** Optional packages that this machine did not take are left out, since the mirror will not have them. */
export function manifestOf(placed: Omit<Placed, 'version'>, installed: Set<string>): object {
  const { dependencies, peerDependencies, peerDependenciesMeta, bundleDependencies } = placed;
  const optional = Object.entries(placed.optionalDependencies ?? {}).filter(([name]) => installed.has(name));
  return {
    dependencies,
    peerDependencies,
    peerDependenciesMeta,
    bundleDependencies,
    optionalDependencies: Object.fromEntries(optional),
  };
}

/** npm's hidden lockfile lists what it really installed, without the optional packages that it passed over. */
export async function installedIn(folder: WorkFolder): Promise<Named[]> {
  return placedIn(await text(folder.read('node_modules/.package-lock.json')));
}
