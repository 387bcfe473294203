import { basename, resolve } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { deploy } from '../actions/deploy.js';
import { canaryInput } from '../actions/versions.js';
import { examples, versionNumber } from '../arguments.js';
import type { Upload } from '../folder.js';
import { Session, type Program } from '../session.js';
import { CANARY, MIN_RUNS } from './versions.js';

export function addDeployCommands(program: Program): void {
  program
    .command('deploy')
    .description('validate, build and activate the agent in a folder')
    .argument('[dir]', 'the folder that holds agent.py or agent.ts', '.')
    .option('-a, --agent <name>', "the agent (default: the folder's name)")
    .option('-m, --note <text>', 'a few words on what changed')
    .option('--upgrade', 'resolve the requirements again, even if they are unchanged')
    .option('--no-activate', 'build it, and leave it READY for `pawl promote`')
    .option(...CANARY)
    .option(...MIN_RUNS)
    .addOption(
      new Option('--expect <version>', 'refuse if this would overwrite a newer version')
        .argParser(versionNumber)
        .conflicts('watch'),
    )
    .option('-w, --watch', 'deploy again whenever a file changes')
    .addHelpText(
      'after',
      examples(
        'pawl deploy',
        'pawl deploy --watch',
        'pawl deploy --canary 10',
        'pawl deploy agents/triage -m "Shorter prompt"',
      ),
    )
    .action(async (dir, { agent = basename(resolve(dir)), watch, canary, minRuns, expect, ...rest }) => {
      const options = { ...rest, canary: canaryInput({ canary, minRuns }), expectedVersion: expect };
      const session = new Session(program.opts());
      const send = (files: Upload[]): Promise<void> => deploy(session, agent, files, options);
      if (watch) await (await import('../actions/watch.js')).deployOnChange(session, dir, send);
      else await send(await (await import('../folder.js')).readAgentFolder(dir));
    });
}
