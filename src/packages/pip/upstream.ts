// What pip is told, and what its log gives away, when it fetches packages from outside.
import { compare, gt, satisfies, valid } from '@renovatebot/pep440';
import type { DownloadJob } from '../download.js';
import type { Download, Requirement } from '../installer.js';

/** A file that pip considered, by the end of its URL. */
const FILE = /\/([^/\s#]+?)-(\d[^/\s#-]*?)(?:-[^/\s#]+\.whl|\.tar\.gz|\.zip)(?=[\s#?]|$)/;
const PYTHON_NEEDED = /\(requires-python:([^)]+)\)/;

/** A lock file may have several versions of a package, each for other Pythons. pip takes the one that suits. */
export function pinsOf(locked: NonNullable<DownloadJob['locked']>): string[] {
  const versions = new Map<string, string[]>();
  for (const { name, version } of locked)
    if (/^[a-z\d][\w.-]*$/i.test(name) && valid(version))
      versions.set(name, [...(versions.get(name) ?? []), version]);
  return [...versions].map(([name, all]) => {
    const sorted = all.sort(compare);
    return sorted[0] === sorted.at(-1) ? `${name}==${all[0]}` : `${name}>=${sorted[0]},<=${sorted.at(-1)}`;
  });
}

/** pip passes over the releases that it cannot use, and says so only in its log. */
export function explainPicks(
  requirements: Requirement[],
  downloads: Download[],
  log: string,
  python: string,
): string[] {
  const links = log.split('\n').flatMap((line) => {
    const [, name, version] = (/Found link|Skipping link/.test(line) && FILE.exec(line)) || [];
    if (!name || !version || !valid(version)) return [];
    const project = name.toLowerCase().replace(/[-_.]+/g, '-');
    return [
      { project, version, isUsable: line.includes('Found link'), needs: PYTHON_NEEDED.exec(line)?.[1] },
    ];
  });
  return requirements.flatMap(({ name, range }) => {
    const picked = downloads.find((each) => each.name === name)?.version;
    const later = links
      .filter(({ project, version }) => project === name && picked && gt(version, picked))
      .filter(({ version }) => satisfies(version, range || '>=0'))
      .sort((a, b) => compare(b.version, a.version));
    const [newest] = later;
    // If pip could use a later one, another package's needs held this one back.
    if (!newest || later.some(({ isUsable }) => isUsable)) return [];
    const cause =
      newest.needs && !satisfies(python, newest.needs)
        ? `needs Python ${newest.needs}, and agents here run on ${python}. PAWL_PYTHON gives them another.`
        : `has no wheel for Python ${python} on this kind of machine.`;
    return `Picked ${name} ${picked}, because ${name} ${newest.version} ${cause}`;
  });
}
