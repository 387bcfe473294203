import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import type { Command } from 'commander';
import { createProgram } from '../../src/cli/program.js';
import { listingImports, ROOT, runPawl } from '../support/cli.js';
import { blocksOf, PAGES, textOf } from '../support/docs.js';

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : 'pawl';
const newProgram = () => createProgram() as unknown as Command;
const COMMANDS = leavesOf(newProgram());

/** Gives the name of the command that a line of shell would run, and throws if its arguments would be refused. */
function parse(line: string) {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\$\([^)]*\)|\S)+/g)!;
  const end = words.findIndex((word) => /^([#<>|;]|&&?$)/.test(word));
  const args = words
    .slice(1, end === -1 ? undefined : end)
    .map((word) => word.replace(/^(["'])(.*)\1$/, '$2'));
  const program = newProgram();
  let reached = '';
  for (const leaf of leavesOf(program)) leaf.action(() => void (reached = nameOf(leaf)));
  program.parse(args, { from: 'user' });
  return reached;
}

const commandsIn = (text: string) =>
  [...text.replaceAll('\\\n', '').matchAll(/(?:^\s*|\$ |\| )(pawl (?:'[^']*'|.)*)/gm)].map(
    ([, line]) => line!,
  );

it.each(COMMANDS.map((command) => [nameOf(command), command] as const))(
  '%s has examples that parse',
  (name, command) => {
    let help = '';
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    expect(commandsIn(help.split('Examples:')[1] ?? '').map(parse)).toContain(name);
  },
);

it('has a reference that `npm run docs:commands` would leave as it is', () => {
  const printed = execFileSync(process.execPath, [join(ROOT, 'scripts/print-commands.mjs')]).toString();
  expect(textOf('docs/reference/commands.md')).toBe(printed);
});

it.each(PAGES)('%s shows only commands that parse', (page) => {
  for (const line of blocksOf(page, 'sh').flatMap(commandsIn)) expect(parse(line)).toMatch(/^pawl /);
});

it('puts every command in a section of the help, and knows its version', async () => {
  expect((await runPawl(['--help'])).stdout).not.toContain('Commands:');
  expect((await runPawl(['--version'])).stdout).toBe(`${JSON.parse(textOf('package.json')).version}\n`);
});

it('loads no part of the server for --help', async () => {
  const { stdout } = await runPawl(['--help'], { env: listingImports() });
  const loaded = stdout.match(/(?<=^file:.*\/)[^/\n]+$/gm);
  expect(loaded).toEqual(['main.js', 'cli-error.js']);
});
