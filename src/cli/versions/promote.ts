import { Option } from '@commander-js/extra-typings';
import { followBuild } from '../agents/deploy.js';
import { versionNumber } from '../arguments.js';
import { CliError, EXIT } from '../cli-error.js';
import { graphql, type InputOf } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { onAgent } from './on-agent.js';
import { CANARY, canaryInput, changeVersion, describeRelease, FORCE, MIN_RUNS, REASON } from './releases.js';

const PROMOTE = graphql(`mutation AgentPromote($input: AgentPromoteInput!) { agentPromote(input: $input) {
  version { number status } userErrors { code message field stage file line } } }`);
const PROMOTE_FROM = graphql(`mutation AgentPromoteFrom($input: AgentPromoteFromInput!) {
  agentPromoteFrom(input: $input) { version { id number } userErrors { code message field stage file line } } }`);

export function addPromoteCommand(program: Program): void {
  onAgent(
    program,
    'promote',
    'serve a staged version, a candidate, or what another environment serves',
    'pawl promote triage v5',
    'pawl promote triage v5 --canary 10',
    'pawl promote triage --from staging -e production',
  )
    .argument(
      '[version]',
      'its number. With --from it is a number there, and by default the one that is serving',
      versionNumber,
    )
    .addOption(
      new Option(
        '--from <environment>',
        'copy its files, lock and image from there, with the key in PAWL_FROM_KEY unless you are the admin',
      ).conflicts('force'),
    )
    .option(...CANARY)
    .option(...MIN_RUNS)
    .option(...REASON)
    .option(...FORCE)
    .option('--no-rehearse', 'even if it crashes on recorded runs')
    .action((agent, versionNumber, { from, canary, minRuns, ...options }) => {
      const session = (): Session => new Session(program.opts());
      const input = { ...options, agent, canary: canaryInput(canary, minRuns) };
      if (from !== undefined) return promoteFrom(session(), { ...input, from, versionNumber });
      if (versionNumber === undefined)
        throw CliError.of('USAGE', 'Name a version, or another environment with --from.', EXIT.usage);
      return changeVersion(
        session(),
        PROMOTE,
        { ...input, versionNumber },
        (version) => describeRelease(agent, version) ?? `${agent} v${versionNumber} is ${version.status}.`,
      );
    });
}

async function promoteFrom(session: Session, input: InputOf<typeof PROMOTE_FROM>): Promise<void> {
  const { version } = await session.api.mutate(PROMOTE_FROM, {
    ...input,
    environment: session.environment,
    fromKey: process.env.PAWL_FROM_KEY?.trim() || undefined,
    wait: false,
  });
  await followBuild(session, input.agent, version);
}
