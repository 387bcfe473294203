import { examples, runtime, versionNumber } from '../arguments.js';
import { Session, type Program } from '../session.js';

const load = () => import('./copies.js');

export function addScaffoldCommands(program: Program): void {
  program
    .command('init')
    .description('start an agent from a template, and set up the SDK for your editor and tests')
    .argument('[dir]', 'its folder, whose name becomes its name', '.')
    .option('-r, --runtime <runtime>', 'python or typescript (default: python)', runtime)
    .option(
      '--python <path>',
      "the interpreter that gets the SDK (default: the virtual environment's, or a new .venv)",
    )
    .option('--no-template', 'only set up the SDK, even if the folder seems to have no agent')
    .addHelpText('after', examples('pawl init hello', 'pawl init triage --runtime typescript', 'pawl init'))
    .action(async (folder, options) => (await import('./init.js')).init(program.opts(), folder, options));

  program
    .command('test-host')
    .description("run agents for the SDKs' test helpers, which start this themselves")
    .addHelpText('after', examples('pawl test-host'))
    .action(async () => (await import('../testing/test-host.js')).serveTests());

  program
    .command('pull')
    .description("write an agent's files into a folder")
    .argument('<agent>')
    .argument('[dir]', "the folder (default: the agent's name)")
    .option('--from <version>', 'this version, and not the one that is serving', versionNumber)
    .option('--force', 'overwrite files that differ')
    .addHelpText('after', examples('pawl pull triage', 'pawl pull triage old --from v4'))
    .action(async (agent, folder, options) =>
      (await load()).pull(new Session(program.opts()), agent, folder ?? agent, options),
    );
}
