import { listVersions, rollBack } from '../actions/versions.js';
import { examples, versionNumber, wholeNumber } from '../arguments.js';
import { Session, type Program } from '../session.js';

export function addVersionCommands(program: Program): void {
  program
    .command('versions')
    .description("list an agent's versions, newest first")
    .argument('<agent>')
    .option('-n, --limit <count>', 'how many', wholeNumber, 20)
    .action((agent, { limit }) => listVersions(new Session(program.opts()), agent, limit));

  program
    .command('rollback')
    .description('serve an earlier version again')
    .argument('<agent>')
    .argument('<version>', 'its number', versionNumber)
    .option('-m, --reason <text>', "why, for the agent's history")
    .option('--force', 'even if it holds a revoked package')
    .addHelpText('after', examples('pawl rollback triage v4 -m "v5 loops on empty tickets"'))
    .action((agent, version, options) => rollBack(new Session(program.opts()), agent, version, options));
}
