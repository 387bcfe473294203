import { basename, resolve } from 'node:path';
import { deploy } from '../actions/deploy.js';
import { examples } from '../arguments.js';
import { Session, type Program } from '../session.js';

export function addDeployCommands(program: Program): void {
  program
    .command('deploy')
    .description('validate, build and activate the agent in a folder')
    .argument('[dir]', 'the folder that holds agent.py or agent.ts', '.')
    .option('-a, --agent <name>', "the agent (default: the folder's name)")
    .option('-m, --note <text>', 'a few words on what changed')
    .option('--upgrade', 'resolve the requirements again, even if they are unchanged')
    .addHelpText('after', examples('pawl deploy', 'pawl deploy agents/triage -m "Shorter prompt"'))
    .action(async (dir, { agent = basename(resolve(dir)), ...options }) => {
      const { readFolder } = await import('../folder.js');
      await deploy(new Session(program.opts()), agent, await readFolder(dir), options);
    });
}
