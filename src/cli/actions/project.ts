import type { Fault } from '../../platform/index.js';
import type { Plan } from '../../snapshots/index.js';
import { USER_ERRORS } from '../api.js';
import { CliError } from '../cli-error.js';
import { confirm } from '../input.js';
import { describePlan, shortDigest } from '../plan-text.js';
import type { Session } from '../session.js';
import { during } from '../terminal.js';

const PLAN = 'digest previousDigest warnings risks { severity category message resource path before after }';

/** What is to become current: a project's files, or an earlier snapshot. */
export type Source = { files: object[] } | { digest: string };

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
  const high = planned.risks.filter(({ severity }) => `${severity}` === 'HIGH').length;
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
async function send(session: Session, source: Source, consent: object | null): Promise<Plan> {
  const [mutation, type, mode] =
    'digest' in source
      ? ['snapshotRestore', 'SnapshotRestoreInput', { dryRun: !consent }]
      : [consent ? 'snapshotApply' : 'snapshotPlan', 'SnapshotInput', {}];
  const { userErrors, ...result } = await during(consent ? 'Applying' : 'Planning', () =>
    session.api.query<Plan & { userErrors: Fault[] }>(
      `mutation ($input: ${type}!) { ${mutation}(input: $input) { ${PLAN} ${USER_ERRORS} } }`,
      { input: { environment: session.environment, ...source, ...mode, ...consent } },
    ),
  );
  if (userErrors.length > 0) throw new CliError(userErrors);
  return result;
}
