// What npm is told, and what it is asked, when it fetches packages from outside.
import pLimit from 'p-limit';
import semver from 'semver';
import type { DownloadJob } from '../download.js';
import type { Requirement } from '../installer.js';

interface Release {
  name: string;
  version: string;
  engines?: { node?: unknown };
}

interface Entry {
  version?: string;
  dependencies?: Record<string, Entry>;
}

const NAME = /^(@[\w.-]+\/)?[a-z\d][\w.-]*$/i;

/**
 * The versions of a lock file, in npm's first format. From a later one npm would also believe what each package
 * depends on, which then enters the allowlist for everyone. For this one it asks the registry.
 */
export function startingLockOf(locked: NonNullable<DownloadJob['locked']>): Buffer {
  const root: Entry = {};
  for (const { name, version, path = '' } of locked.toSorted(
    (a, b) => (a.path?.length ?? 0) - (b.path?.length ?? 0),
  )) {
    const folders = path.split(/\/?node_modules\//).slice(1);
    const alias = folders.pop() ?? '';
    const parent = folders.reduce<Entry | undefined>((entry, folder) => entry?.dependencies?.[folder], root);
    // Anything else in a version's place could be a URL.
    if (!parent || !NAME.test(name) || !NAME.test(alias) || semver.valid(version) !== version) continue;
    parent.dependencies ??= Object.create(null) as Record<string, Entry>;
    parent.dependencies[alias] = { version: alias === name ? version : `npm:${name}@${version}` };
  }
  return Buffer.from(JSON.stringify({ lockfileVersion: 1, ...root }));
}

/** npm prefers a release that suits its Node, and says nothing, however old that is. */
export async function explainPicks(
  requirements: Requirement[],
  installed: Release[],
  node: string,
  newestOf: (name: string) => Promise<Release | null>,
): Promise<string[]> {
  const unsuited = ({ name, version, engines }: Release): string | null =>
    typeof engines?.node === 'string' && !semver.satisfies(node, engines.node)
      ? `${name} ${version} needs Node ${engines.node}, and agents here run on ${node}`
      : null;
  const remedy = 'PAWL_NODE gives them another.';
  const explained = await pLimit(4).map(requirements, async ({ name, range }) => {
    const [picked] = installed
      .filter((each) => each.name === name && semver.satisfies(each.version, range, { loose: true }))
      .sort((a, b) => semver.rcompare(a.version, b.version));
    if (!picked) return [];
    if (unsuited(picked)) return `${unsuited(picked)}, so it may fail. ${remedy}`;
    // Each question costs a start of npm, so none is asked where the range leaves no later major.
    if (!semver.intersects(range, `>=${semver.major(picked.version) + 1}.0.0`, { loose: true })) return [];
    const newest = await newestOf(name);
    const isLater =
      newest && semver.gt(newest.version, picked.version) && semver.satisfies(newest.version, range);
    return isLater && unsuited(newest)
      ? `Picked ${name} ${picked.version}, because ${unsuited(newest)}. ${remedy}`
      : [];
  });
  return explained.flat();
}
