import { coversEffect, parseGrant } from '../graph/grants.js';
import { tableOf, type Policy, type Table } from '../graph/graph.js';
import { Severity } from './risk.js';
import {
  always,
  below,
  ceiling,
  describes,
  fields,
  members,
  never,
  optional,
  safestWhen,
  type Rule,
} from './rules.js';

const { LOW, HIGH } = Severity;

type Effects = NonNullable<Policy['effects']>;
type Interrupt = Policy['hitl']['interruptOn'][string];

/** What having no policy amounts to. */
export const NO_POLICY: Policy = {
  execution: { requireStructuredOutput: false },
  approvals: { requiredFor: [], requireAllTools: false },
  hitl: { interruptOn: tableOf([]) },
};

/** Tells whether a list that is written like grants already names all that an entry does. */
export function impliedBy(grants: readonly string[]): (entry: string) => boolean {
  const known = new Set(grants);
  return (entry) => known.has(entry) || known.has(parseGrant(entry).tool);
}

const effects: Rule<Effects> = (before, after) => [
  ...below(
    'permit',
    members('effect', before.permit, after.permit, {
      toGain: (entry) => coversEffect(before.permit, entry),
      toLose: always,
    }),
  ),
  ...below(
    'permitWithApproval',
    members('approval', before.permitWithApproval, after.permitWithApproval, {
      toGain: (entry) => coversEffect(before.permit, entry) || coversEffect(before.permitWithApproval, entry),
      // Losing one forbids the effect, unless some of it is then permitted with no approval.
      toLose: (entry) =>
        coversEffect(after.permitWithApproval, entry) ||
        !(
          coversEffect(after.permit, entry) ||
          after.permit.some((permitted) => coversEffect([entry], permitted))
        ),
    }),
  ),
];

const changedInterrupt = fields<Interrupt>({
  description: describes,
  allowedDecisions: (before, after) => members('approval', before, after, { toGain: never, toLose: always }),
});

/** A new gate only narrows, unless it allows an edit, or a decision that its tool's own gate did not. */
const interrupts: Rule<Table<Interrupt>> = (before, after) =>
  Object.keys({ ...before, ...after })
    .sort()
    .flatMap((entry) => {
      const allowed = before[parseGrant(entry).tool]?.allowedDecisions ?? ['approve', 'reject'];
      const widens = after[entry]?.allowedDecisions.some((decision) => !allowed.includes(decision));
      const rule = optional('approval', widens ? HIGH : LOW, HIGH, changedInterrupt);
      return below(entry, rule(before[entry], after[entry]));
    });

export const policyRule = fields<Policy>({
  execution: fields<Policy['execution']>({
    maxWallClockSeconds: ceiling('budget'),
    maxTotalCostUsd: ceiling('budget'),
    requireStructuredOutput: safestWhen(true, 'schema'),
  }),
  approvals: fields<Policy['approvals']>({
    requiredFor: (before, after) =>
      members('approval', before, after, { toGain: always, toLose: impliedBy(after) }),
    requireAllTools: safestWhen(true, 'approval'),
    requireSecondKey: (before, after) => safestWhen(true, 'approval')(before ?? false, after ?? false),
    timeoutSeconds: ceiling('approval'),
  }),
  effects: optional('effect', LOW, HIGH, effects),
  hitl: fields<Policy['hitl']>({ descriptionPrefix: describes, interruptOn: interrupts }),
});
