import { basename, resolve } from 'node:path';
import { deploy } from '../actions/deploy.js';
import { examples } from '../arguments.js';
import type { Upload } from '../folder.js';
import { Session, type Program } from '../session.js';

export function addDeployCommands(program: Program): void {
  program
    .command('deploy')
    .description('validate, build and activate the agent in a folder')
    .argument('[dir]', 'the folder that holds agent.py or agent.ts', '.')
    .option('-a, --agent <name>', "the agent (default: the folder's name)")
    .option('-m, --note <text>', 'a few words on what changed')
    .option('--upgrade', 'resolve the requirements again, even if they are unchanged')
    .option('-w, --watch', 'deploy again whenever a file changes')
    .addHelpText(
      'after',
      examples('pawl deploy', 'pawl deploy --watch', 'pawl deploy agents/triage -m "Shorter prompt"'),
    )
    .action(async (dir, { agent = basename(resolve(dir)), watch, ...options }) => {
      const session = new Session(program.opts());
      const send = (files: Upload[]): Promise<void> => deploy(session, agent, files, options);
      if (watch) await (await import('../actions/watch.js')).deployOnChange(session, dir, send);
      else await send(await (await import('../folder.js')).readAgentFolder(dir));
    });
}
