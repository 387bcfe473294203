import { CliError } from '../cli-error.js';
import type { Upload } from '../folder.js';
import { graphql } from '../graphql.js';
import { confirm } from '../input.js';
import type { Session } from '../session.js';
import { during } from '../terminal.js';
import { IMPACT } from './impact-text.js';
import { describePlan, PLAN, shortDigest, type Plan } from './plan-text.js';

const PROPOSE = graphql(
  `mutation SnapshotPlan($input: SnapshotInput!) { snapshotPlan(input: $input) {
    ...Plan impact { ...Impact } userErrors { code message field stage file line } } }`,
  [PLAN, IMPACT],
);
const APPLY = graphql(
  `mutation SnapshotApply($input: SnapshotInput!) { snapshotApply(input: $input) {
    ...Plan userErrors { code message field stage file line } } }`,
  [PLAN],
);
const RESTORE = graphql(
  `mutation SnapshotRestore($input: SnapshotRestoreInput!) { snapshotRestore(input: $input) {
    ...Plan userErrors { code message field stage file line } } }`,
  [PLAN],
);

/** What is to become current: a project's files, or an earlier snapshot. */
export type Source = { files: Upload[] } | { digest: string };

export interface ApplyOptions {
  acceptRisks?: boolean;
  /** The digest that has to be current, as a plan printed it. */
  expect?: string;
}

export async function plan(session: Session, source: Source): Promise<void> {
  const planned = await send(session, source, null);
  session.answer(planned, describePlan(planned));
}

/** Shows the plan, asks before a HIGH risk, and applies only against the snapshot that it showed. */
export async function apply(
  session: Session,
  source: Source,
  { acceptRisks, expect }: ApplyOptions,
): Promise<void> {
  const planned = await send(session, source, null);
  const { digest, previousDigest } = planned;
  if (expect !== undefined && !(previousDigest ?? 'none').startsWith(expect || 'none')) {
    throw CliError.of(
      'STALE_PLAN',
      `The current snapshot is now ${shortDigest(previousDigest)}. Plan again.`,
    );
  }
  if (digest === previousDigest) return session.answer(planned, describePlan(planned));
  session.progress(`${describePlan(planned)}\n`);
  const high = planned.risks.filter(({ severity }) => severity === 'HIGH').length;
  if (high > 0 && !acceptRisks)
    await confirm(`Apply it, with ${high} HIGH ${high === 1 ? 'risk' : 'risks'}?`, '--accept-risks');
  const applied = await send(session, source, {
    expectedDigest: previousDigest ?? '',
    acceptRisks: high > 0,
  });
  session.answer(
    applied,
    `Applied ${shortDigest(applied.digest)}. New runs get it, and runs in flight keep their own.`,
  );
}

/** With no consent, it only plans. */
function send(
  { api, environment }: Session,
  source: Source,
  consent: { expectedDigest: string; acceptRisks: boolean } | null,
): Promise<Plan> {
  const input = { environment, ...source, ...consent };
  return during(consent ? 'Applying' : 'Planning', () => {
    if ('digest' in input) return api.mutate(RESTORE, { ...input, dryRun: !consent });
    return consent ? api.mutate(APPLY, input) : api.mutate(PROPOSE, input);
  });
}
