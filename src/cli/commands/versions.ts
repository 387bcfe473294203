import { showDiff, showHistory, showStats, listVersions } from '../actions/inspect.js';
import { cancelBuild, collectGarbage, promote, rollBack, setArchived } from '../actions/versions.js';
import { showCanary, withdrawCanary } from '../actions/canary.js';
import { examples, versionNumber, wholeNumber } from '../arguments.js';
import { Session, type Program } from '../session.js';

export const CANARY = ['--canary <percent>', 'send only this share of new runs to it', percentage] as const;
export const MIN_RUNS = [
  '--min-runs <count>',
  'the runs that a canary needs to be promoted (default: 20)',
  wholeNumber,
] as const;
const REASON = ['-m, --reason <text>', "why, for the agent's history"] as const;
const FORCE = ['--force', 'even if it holds a revoked package'] as const;
const LIMIT = ['-n, --limit <count>', 'how many', wholeNumber, 20] as const;

/** Takes `10` and `10%`. */
function percentage(text: string): number {
  return wholeNumber(text.replace(/%$/, ''));
}

export function addVersionCommands(program: Program): void {
  const session = (): Session => new Session(program.opts());
  const onAgent = (name: string, description: string, ...lines: string[]) =>
    program
      .command(name)
      .description(description)
      .addHelpText('after', examples(...lines))
      .argument('<agent>');

  onAgent('versions', "list an agent's versions, newest first", 'pawl versions triage')
    .option(...LIMIT)
    .action((agent, { limit }) => listVersions(session(), agent, limit));

  onAgent('stats', "show each version's runs, failures, duration and cost", 'pawl stats triage -n 5')
    .option(...LIMIT)
    .action((agent, { limit }) => showStats(session(), agent, limit));

  onAgent('history', 'show who saved, promoted, withdrew or rolled back, and why', 'pawl history triage')
    .option(...LIMIT)
    .action((agent, { limit }) => showHistory(session(), agent, limit));

  onAgent('diff', 'compare the files, packages and PARAMS of two versions', 'pawl diff triage v4 v5')
    .argument('<from>', 'a version', versionNumber)
    .argument('<to>', 'another version', versionNumber)
    .action((agent, from, to) => showDiff(session(), agent, from, to));

  onAgent(
    'promote',
    'serve a staged version or a candidate, or start a canary',
    'pawl promote triage v5',
    'pawl promote triage v5 --canary 10',
  )
    .argument('<version>', 'its number', versionNumber)
    .option(...CANARY)
    .option(...MIN_RUNS)
    .option(...REASON)
    .option(...FORCE)
    .action((agent, version, options) => promote(session(), agent, version, options));

  onAgent('canary', "show how an agent's canary is doing, or how it ended", 'pawl canary triage').action(
    (agent) => showCanary(session(), agent),
  );

  onAgent(
    'withdraw',
    "end an agent's canary, and keep the active version",
    'pawl withdraw triage -m "Its answers are too long"',
  )
    .option(...REASON)
    .action((agent, { reason }) => withdrawCanary(session(), agent, reason));

  onAgent(
    'rollback',
    'serve an earlier version again',
    'pawl rollback triage v4 -m "v5 loops on empty tickets"',
  )
    .argument('<version>', 'its number', versionNumber)
    .option(...REASON)
    .option(...FORCE)
    .action((agent, version, options) => rollBack(session(), agent, version, options));

  onAgent('cancel-build', 'end a build, so that its version never goes live', 'pawl cancel-build triage v6')
    .argument('<version>', 'its number', versionNumber)
    .action((agent, version) => cancelBuild(session(), agent, version));

  onAgent(
    'archive',
    'stop an agent from taking saves and new runs',
    'pawl archive triage -m "Replaced by router"',
  )
    .option(...REASON)
    .action((agent, { reason }) => setArchived(session(), agent, true, reason));

  onAgent('restore', 'bring an archived agent back', 'pawl restore triage')
    .option(...REASON)
    .action((agent, { reason }) => setArchived(session(), agent, false, reason));

  program
    .command('gc')
    .description('remove the images and layers that nothing can need (admin)')
    .option('--dry-run', 'only say what would be removed')
    .addHelpText('after', examples('pawl gc --dry-run', 'pawl gc'))
    .action(({ dryRun = false }) => collectGarbage(session(), dryRun));
}
