import type { Command, CommandUnknownOpts } from '@commander-js/extra-typings';
import { examples } from './arguments.js';
import type { Program } from './session.js';
import { color, plain } from './terminal.js';

/** The sections of `pawl --help`, in the order in which a newcomer needs them. */
const SECTIONS = {
  'Write and deploy:': 'init dev deploy pull agents dashboard test-host',
  'Run:': 'run logs runs signal cancel rerun approvals audit state workflows',
  'Versions:':
    'versions diff history stats rehearse promote canary withdraw rollback cancel-build archive restore',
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
  for (const group of program.commands) (group as Command).hook('preSubcommand', refuseStrayWord);
  program
    .helpCommand(false)
    .addHelpText('after', examples('pawl init hello', 'pawl deploy hello', 'pawl run hello -p name=you'))
    .command('help')
    .helpGroup('Help:')
    .description("show a command's options and examples")
    .argument('[command...]', 'as you would type it')
    .addHelpText('after', examples('pawl help keys create'))
    .action((words) => showHelp(program, words));
}

/** What follows a command that has no subcommands is its arguments. */
async function showHelp(command: CommandUnknownOpts, [word, ...rest]: string[]): Promise<void> {
  if (word === undefined || command.commands.length === 0) return command.help();
  const named = command.commands.find((each) => each.name() === word);
  return named ? showHelp(named, rest) : refuseUnknown(command, word);
}

/** A group hands any word that it does not know to its default command, which would complain of its arguments. */
function refuseStrayWord(group: CommandUnknownOpts, chosen: CommandUnknownOpts): Promise<void> | void {
  const end = group.args.findIndex((word) => word.startsWith('-'));
  const words = group.args.slice(0, end === -1 ? undefined : end);
  const [first] = words;
  if (first !== undefined && first !== chosen.name() && !takes(chosen, words))
    return refuseUnknown(group, first);
}

function takes({ registeredArguments }: CommandUnknownOpts, words: string[]): boolean {
  try {
    words.forEach((word, index) => void registeredArguments[index]?.parseArg?.(word, undefined));
    return words.length <= registeredArguments.length;
  } catch {
    return false;
  }
}

async function refuseUnknown(group: CommandUnknownOpts, word: string): Promise<void> {
  const { suggest } = await import('../platform/pure.js');
  const advice = suggest(
    word,
    group.commands.map((each) => each.name()),
  );
  group.error(`error: unknown command '${plain(word)}'. ${advice}`);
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
