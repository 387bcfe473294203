import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { color, during } from '../terminal.js';

interface Standing {
  number: number;
  status: string;
}

interface Decision {
  force?: boolean;
  reason?: string;
}

export interface CanaryOptions {
  canary?: number;
  minRuns?: number;
}

/** The API's `canary`, from --canary and --min-runs. */
export function canaryInput({
  canary,
  minRuns,
}: CanaryOptions): { percent: number; minRuns?: number } | undefined {
  if (canary !== undefined) return { percent: canary, minRuns };
  if (minRuns === undefined) return undefined;
  throw CliError.of('INVALID_INPUT', '--min-runs belongs to a canary. Add --canary <percent>.');
}

/** Runs a mutation that answers with a version, and says what became of that. */
export async function changeVersion(
  session: Session,
  mutation: string,
  input: { agent: string } & Record<string, unknown>,
  say: (version: Standing) => string,
): Promise<void> {
  const { version } = await during(`Changing ${input.agent}`, () =>
    session.api.mutate<{ version: Standing }>(
      mutation,
      { ...input, environment: session.environment },
      'version { number status }',
    ),
  );
  session.answer({ agent: input.agent, ...version }, say(version));
}

export function rollBack(
  session: Session,
  agent: string,
  versionNumber: number,
  options: Decision = {},
): Promise<void> {
  const input = { ...options, agent, versionNumber };
  return changeVersion(session, 'agentRollback', input, () =>
    color.green(`${agent} is back on v${versionNumber}.`),
  );
}

export function promote(
  session: Session,
  agent: string,
  versionNumber: number,
  options: Decision & CanaryOptions,
): Promise<void> {
  const input = {
    agent,
    versionNumber,
    force: options.force,
    reason: options.reason,
    canary: canaryInput(options),
  };
  return changeVersion(
    session,
    'agentPromote',
    input,
    (version) => describeRelease(agent, version) ?? `${agent} v${versionNumber} is ${version.status}.`,
  );
}

/** Null for a version that gets no runs. */
export function describeRelease(agent: string, { number, status }: Standing): string | null {
  if (status === 'ACTIVE') return color.green(`${agent} v${number} is live.`);
  return status === 'CANARY' ? `${agent} v${number} is on trial. Follow it: pawl canary ${agent}` : null;
}

export function cancelBuild(session: Session, agent: string, versionNumber: number): Promise<void> {
  const said = `The build of ${agent} v${versionNumber} is cancelled.`;
  return changeVersion(session, 'buildCancel', { agent, versionNumber }, () => said);
}

export async function setArchived(
  session: Session,
  name: string,
  archived: boolean,
  reason?: string,
): Promise<void> {
  const { agent } = await session.api.mutate<{ agent: object }>(
    archived ? 'agentArchive' : 'agentRestore',
    { environment: session.environment, agent: name, reason },
    'agent { name archivedAt }',
  );
  session.answer(
    agent,
    archived ? `${name} is archived. To undo that: pawl restore ${name}` : `${name} is back.`,
  );
}

type Report = Record<'images' | 'blobs' | 'bytes' | 'runs' | 'snapshots', number> & { deferred: boolean };

export async function collectGarbage(session: Session, dryRun: boolean): Promise<void> {
  const { report } = await during('Collecting', () =>
    session.api.mutate<{ report: Report }>(
      'garbageCollect',
      { dryRun },
      'report { images blobs bytes runs snapshots deferred }',
    ),
  );
  const { images, blobs, bytes, runs, snapshots, deferred } = report;
  const lines = [
    dryRun ? 'This would remove:' : 'Removed:',
    `  images     ${images}`,
    `  blobs      ${blobs} (${(bytes / 2 ** 20).toFixed(1)} MiB)`,
    `  runs       ${runs}`,
    `  snapshots  ${snapshots}`,
    ...(deferred ? ['Builds are in flight, so some images were left. Try again when they have ended.'] : []),
  ];
  session.answer({ dryRun, ...report }, lines.join('\n'));
}
