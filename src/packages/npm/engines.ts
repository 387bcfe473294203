import semver from 'semver';

/** Whether some release of the Node that a sandbox names is in a package's `engines` range. */
export function nodeSuits(identity: string, range: string): boolean {
  const [, major] = /^node-(\d+)/.exec(identity) ?? [];
  return !major || !semver.validRange(range) || semver.intersects(`${major}.x`, range);
}
