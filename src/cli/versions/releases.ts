import { versionNumber, wholeNumber } from '../arguments.js';
import { CliError, type UserErrors } from '../cli-error.js';
import { graphql, type Operation } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { color, during } from '../terminal.js';
import { onAgent } from './on-agent.js';

const WITHDRAW = graphql(`mutation CanaryWithdraw($input: CanaryWithdrawInput!) {
  canaryWithdraw(input: $input) {
    version { number status } userErrors { code message field stage file line } } }`);
const ROLL_BACK = graphql(`mutation AgentRollback($input: AgentRollbackInput!) {
  agentRollback(input: $input) {
    version { number status } warnings userErrors { code message field stage file line } } }`);
const CANCEL_BUILD = graphql(`mutation BuildCancel($input: BuildCancelInput!) { buildCancel(input: $input) {
  version { number status } userErrors { code message field stage file line } } }`);
const ARCHIVE = graphql(`mutation AgentArchive($input: AgentArchiveInput!) { agentArchive(input: $input) {
  agent { name archivedAt } userErrors { code message field stage file line } } }`);
const RESTORE = graphql(`mutation AgentRestore($input: AgentRestoreInput!) { agentRestore(input: $input) {
  agent { name archivedAt } userErrors { code message field stage file line } } }`);

export const CANARY = ['--canary <percent>', 'send only this share of new runs to it', percentage] as const;
export const MIN_RUNS = [
  '--min-runs <count>',
  'the runs that a canary needs to be promoted (default: 20)',
  wholeNumber,
] as const;
export const REASON = ['-m, --reason <text>', "why, for the agent's history"] as const;
export const FORCE = ['--force', 'even if it holds a revoked package'] as const;

interface Standing {
  number: number;
  status: string;
}

/** Takes `10` and `10%`. */
function percentage(text: string): number {
  return wholeNumber(text.replace(/%$/, ''));
}

export function addReleaseCommands(program: Program): void {
  const session = (): Session => new Session(program.opts());

  onAgent(
    program,
    'withdraw',
    "end an agent's canary, and keep the active version",
    'pawl withdraw triage v5 -m "Its answers are too long"',
  )
    .argument('[version]', "the candidate's number, so that no other is withdrawn", versionNumber)
    .option(...REASON)
    .action((agent, versionNumber, { reason }) =>
      changeVersion(
        session(),
        WITHDRAW,
        { agent, versionNumber, reason },
        ({ number }) => `${agent} v${number} is withdrawn.`,
      ),
    );

  onAgent(
    program,
    'rollback',
    'serve an earlier version again',
    'pawl rollback triage',
    'pawl rollback triage v4 -m "v5 loops on empty tickets"',
  )
    .argument('[version]', 'its number (default: the one that served before)', versionNumber)
    .option(...REASON)
    .option(...FORCE)
    .option('--expect <version>', 'refuse if this version has been overtaken or undone', versionNumber)
    .action((agent, version, { expect, ...options }) =>
      rollBack(session(), agent, version, { ...options, expectedVersion: expect }),
    );

  onAgent(
    program,
    'cancel-build',
    'end a build, so that its version never goes live',
    'pawl cancel-build triage v6',
  )
    .argument('<version>', 'its number', versionNumber)
    .action((agent, versionNumber) => {
      const said = `The build of ${agent} v${versionNumber} is cancelled.`;
      return changeVersion(session(), CANCEL_BUILD, { agent, versionNumber }, () => said);
    });

  onAgent(
    program,
    'archive',
    'stop an agent from taking saves and new runs',
    'pawl archive triage -m "Replaced by router"',
  )
    .option(...REASON)
    .action((agent, { reason }) => setArchived(session(), agent, true, reason));

  onAgent(program, 'restore', 'bring an archived agent back', 'pawl restore triage')
    .option(...REASON)
    .action((agent, { reason }) => setArchived(session(), agent, false, reason));
}

/** The API's `canary`, from --canary and --min-runs. */
export function canaryInput(
  percent?: number,
  minRuns?: number,
): { percent: number; minRuns?: number } | undefined {
  if (percent !== undefined) return { percent, minRuns };
  if (minRuns === undefined) return undefined;
  throw CliError.of('INVALID_INPUT', '--min-runs belongs to a canary. Add --canary <percent>.');
}

/** Runs a mutation that answers with a version, and says what became of that. */
export async function changeVersion<Input extends { agent: string }>(
  session: Session,
  mutation: Operation<
    Record<string, { version: Standing | null; warnings?: string[] } & UserErrors>,
    { input: Input }
  >,
  input: NoInfer<Input>,
  say: (version: Standing) => string,
): Promise<void> {
  const { version, warnings = [] } = await during(`Changing ${input.agent}`, () =>
    session.api.mutate(mutation, { ...input, environment: session.environment }),
  );
  for (const warning of warnings) session.progress(color.yellow(`${warning}\n`));
  session.answer({ agent: input.agent, ...version }, say(version));
}

export function rollBack(
  session: Session,
  agent: string,
  versionNumber: number | undefined,
  options: { force?: boolean; reason?: string; expectedVersion?: number } = {},
): Promise<void> {
  return changeVersion(session, ROLL_BACK, { ...options, agent, versionNumber }, ({ number }) =>
    color.green(`${agent} is back on v${number}.`),
  );
}

/** Null for a version that gets no runs. */
export function describeRelease(agent: string, { number, status }: Standing): string | null {
  if (status === 'ACTIVE') return color.green(`${agent} v${number} is live.`);
  return status === 'CANARY' ? `${agent} v${number} is on trial. Follow it: pawl canary ${agent}` : null;
}

async function setArchived(
  session: Session,
  name: string,
  archived: boolean,
  reason?: string,
): Promise<void> {
  const input = { environment: session.environment, agent: name, reason };
  const { agent } = await (archived
    ? session.api.mutate(ARCHIVE, input)
    : session.api.mutate(RESTORE, input));
  session.answer(
    agent,
    archived ? `${name} is archived. To undo that: pawl restore ${name}` : `${name} is back.`,
  );
}
