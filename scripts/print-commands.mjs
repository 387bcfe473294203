// Prints the manual's reference of commands, from the built CLI's own definitions.
import { format } from 'prettier';

// The page has to be the same on every machine, and one default comes from these.
process.env.HOME = '~';
delete process.env.XDG_DATA_HOME;
delete process.env.PAWL_DATA_DIR;
const { createProgram } = await import('../dist/src/cli/program.js');

const program = createProgram();
const help = program.createHelp();

const leavesOf = (command) => (command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command]);
const nameOf = (command) => (command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name());
const linkTo = (command) => `[\`${command.name()}\`](#${nameOf(command).replaceAll(' ', '-')})`;

/** Help text as Markdown. What it has in backticks is already code. */
const escaped = (text) =>
  text.replace(/`[^`]*`|[<*[]/g, (found) => (found.length > 1 ? found : `\\${found}`));
const sentence = (text) => escaped(`${text[0].toUpperCase()}${text.slice(1)}.`);

const table = (head, rows) =>
  [head, head.map(() => '-'), ...rows]
    .map((cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`)
    .join('\n');

function inputsOf(command) {
  const rows = [
    ...command.registeredArguments.map((each) => [each.name(), help.argumentDescription(each)]),
    ...command.options.map((each) => [each.flags, help.optionDescription(each)]),
  ]
    .filter(([, meaning]) => meaning)
    .map(([term, meaning]) => [`\`${term}\``, escaped(meaning)]);
  return rows.length > 0 ? table(['Argument or option', 'Meaning'], rows) : '';
}

function examplesOf(command) {
  let text = '';
  command.configureOutput({ writeOut: (more) => (text += more) }).outputHelp();
  return [
    '```sh',
    text
      .split('Examples:\n')[1]
      .replace(/^ +\$ /gm, '')
      .trimEnd(),
    '```',
  ].join('\n');
}

const describe = (command) => [
  `### ${nameOf(command)}`,
  command.commands.length > 0
    ? sentence(command.description())
    : [
        `\`${help.commandUsage(command).replace(' [options]', '')}\``,
        sentence(command.description()),
        inputsOf(command),
        examplesOf(command),
      ],
  command.commands.flatMap(leavesOf).map(describe),
];

const sections = [...new Set(program.commands.map((command) => command.helpGroup()))].map((group) => ({
  title: group.replace(/:$/, ''),
  commands: program.commands.filter((command) => command.helpGroup() === group),
}));

const page = [
  '# Commands',
  '<!-- Generated from src/cli by `npm run docs:commands`. Change the help text there. -->',
  'These are all of the commands of `pawl`, as `--help` describes them. A command that is marked "admin" needs the admin key.\n' +
    '[The command line](../guides/cli.md) explains how to install it, choose a server and use it in scripts.',
  table(
    ['Section', 'Commands'],
    sections.map(({ title, commands }) => [title, commands.map(linkTo).join(', ')]),
  ),
  'Every command also takes these options.',
  inputsOf(program),
  sections.map(({ title, commands }) => [`## ${title}`, commands.map(describe)]),
];
process.stdout.write(await format(page.flat(Infinity).join('\n\n'), { parser: 'markdown' }));
