import type { Agent } from '../agents/current-agent';

const list = new Intl.ListFormat('en');

/** What a change would do to the versions that are on their way, or to those of them below a number. */
export function whatEnds({ canary, pending }: Agent, { below = Infinity } = {}): string {
  const staged = pending.nodes
    .filter(({ number, status }) => number < below && status !== 'CANARY')
    .map(({ number, status }) => `v${number} (${status === 'BUILDING' ? 'building' : 'staged'})`);
  if (pending.pageInfo.hasNextPage) staged.push('any older staged version');
  const effects = [
    canary && canary.version.number < below && `ends the canary of v${canary.version.number}`,
    staged.length > 0 && `supersedes ${list.format(staged)}, which can then no longer be promoted`,
  ].filter(Boolean);
  return effects.length > 0 ? `This ${effects.join(', and ')}.` : '';
}
