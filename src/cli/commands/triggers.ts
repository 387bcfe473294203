import type { Command } from '@commander-js/extra-typings';
import { change, showFirings } from '../actions/triggers.js';
import { examples, wholeNumber } from '../arguments.js';
import { confirm } from '../input.js';
import { Session, type Program } from '../session.js';

/** The commands that schedules and webhooks have in common. */
export function addCommonTriggerCommands(
  program: Program,
  group: Command,
  kind: string,
  sample: string,
): void {
  const command = (name: string, description: string): Command<[string]> =>
    group
      .command(name)
      .description(description)
      .argument('<name>')
      .addHelpText('after', examples(`pawl ${kind}s ${name} ${sample}`));
  const session = (): Session => new Session(program.opts());

  command('history', `show what came of a ${kind}'s firings, newest first`)
    .option('-n, --limit <count>', 'how many', wholeNumber, 20)
    .action((name, { limit }) => showFirings(session(), kind, name, limit));

  command('pause', `keep a ${kind} from starting runs`).action((name) =>
    change(session(), 'triggerPause', { name, paused: true }, 'paused'),
  );

  command('resume', `let a paused ${kind} start runs again`).action((name) =>
    change(session(), 'triggerPause', { name, paused: false }, 'active'),
  );

  command('delete', `delete a ${kind} and its history; its runs stay`)
    .option('-y, --yes', 'do not ask')
    .action(async (name, { yes }) => {
      if (!yes) await confirm(`Delete ${name}?`);
      await change(session(), 'triggerDelete', { name }, 'deleted');
    });
}
