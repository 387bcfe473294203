import type { Page } from '../platform/database/index.js';
import { VersionStatus, type Version } from '../versions/index.js';

/** What a rollback to `served` has done to the versions that were on their way. */
export function describeEnded({ nodes, pageInfo }: Page<Version>, served: Version): string[] {
  const others = nodes.filter(({ id }) => id !== served.id);
  const canary = others.find(({ status }) => status === VersionStatus.CANARY);
  const staged = others.filter((each) => each !== canary).map(({ number }) => `v${number}`);
  const more = pageInfo.hasNextPage ? ' and older ones' : '';
  return [
    ...(canary ? [`This has ended the canary of v${canary.number}.`] : []),
    ...(staged.length > 0
      ? [`This has superseded what was staged or building: ${staged.join(', ')}${more}.`]
      : []),
  ];
}
