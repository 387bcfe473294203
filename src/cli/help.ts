import type { Command, CommandUnknownOpts } from '@commander-js/extra-typings';
import { examples } from './arguments.js';
import type { Program } from './session.js';
import { color } from './terminal.js';

/** The sections of `pawl --help`, in the order in which a newcomer needs them. */
const SECTIONS = {
  'Write and deploy:': 'init dev deploy pull agents dashboard',
  'Run:': 'run logs runs cancel rerun approvals audit workflows',
  'Versions:': 'versions diff history stats promote canary withdraw rollback cancel-build archive restore',
  'Authority:': 'validate plan apply snapshots secrets tools',
  'Triggers:': 'schedules webhooks notifiers',
  'Access:': 'login logout whoami keys environments changes',
  'Operate:': 'serve worker doctor db flag packages workers limits gc demo',
};

export function arrangeHelp(program: Program): void {
  const places = Object.entries(SECTIONS).flatMap(([section, names]) =>
    names.split(' ').map((name) => ({ name, section })),
  );
  const placeOf = (command: CommandUnknownOpts): number =>
    places.findIndex(({ name }) => name === command.name());
  for (const command of (program.commands as Command[]).sort((a, b) => placeOf(a) - placeOf(b)))
    command.helpGroup(places[placeOf(command)]?.section ?? 'Commands:');
  program
    .commandsGroup('Help:')
    .helpCommand('help [command]', "show a command's options and examples")
    .addHelpText('after', examples('pawl init hello', 'pawl deploy hello', 'pawl run hello -p name=you'));
}

export const HELP_STYLE = {
  showGlobalOptions: true,
  styleTitle: color.bold,
  styleSubcommandText: color.cyan,
  subcommandTerm: (command: CommandUnknownOpts): string =>
    [
      command.name(),
      ...command.registeredArguments.filter(({ required }) => required).map((each) => `<${each.name()}>`),
    ].join(' '),
};
