import { graphql, type ResultOf } from '../graphql.js';
import { color, plain } from '../terminal.js';

export const IMPACT = graphql(`fragment Impact on PlanImpact {
  days calls sampled denied { holder uses calls code } unapproved { holder uses calls code } unusedGrants { agent grant } }`);
export type Impact = ResultOf<typeof IMPACT>;

/** Empty when there is nothing to say. */
export function describeImpact({ days, calls, sampled, denied, unapproved, unusedGrants }: Impact): string {
  const section = (groups: Impact['denied'], fate: string): string[] => {
    const total = groups.reduce((sum, group) => sum + group.calls, 0);
    const lines = groups.map((each) =>
      plain(`  ${each.calls} × ${each.uses}, by ${each.holder}${each.code ? ` (${each.code})` : ''}`),
    );
    return total > 0
      ? [color.yellow(`${total} of the ${calls} calls of the last ${days} days ${fate}:`), ...lines]
      : [];
  };
  return [
    ...section(denied, 'would be denied'),
    ...section(unapproved, 'would no longer need approval'),
    ...(unusedGrants.length > 0 ? ['None of the recent calls used these grants:'] : []),
    ...unusedGrants.map(({ agent, grant }) => plain(`  ${grant}, of Agent "${agent}"`)),
    ...(sampled
      ? [color.dim('There were too many calls to judge them all, so the latest were taken as a sample.')]
      : []),
  ].join('\n');
}
