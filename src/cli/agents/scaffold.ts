import { basename, resolve } from 'node:path';
import { examples, runtime, versionNumber } from '../arguments.js';
import { answer, Session, type Program } from '../session.js';
import { shellWord } from '../terminal.js';

const load = () => import('./copies.js');

export function addScaffoldCommands(program: Program): void {
  program
    .command('init')
    .description('start an agent from a template')
    .argument('[dir]', 'its folder, whose name becomes its name', '.')
    .option('-r, --runtime <runtime>', 'python or typescript (default: python)', runtime)
    .addHelpText('after', examples('pawl init hello', 'pawl init triage --runtime typescript'))
    .action(async (folder, { runtime = 'PYTHON' }) => {
      const files = await (await load()).writeTemplate(folder, runtime);
      const agent = basename(resolve(folder));
      answer(
        program.opts(),
        { agent, runtime, folder, files },
        `Wrote ${files.join(' and ')}. Next:\n\n  pawl deploy ${shellWord(folder)}\n  pawl run ${shellWord(agent)}`,
      );
    });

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
