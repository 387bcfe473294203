import type { Command } from '@commander-js/extra-typings';
import { examples } from '../arguments.js';
import type { Program } from '../session.js';

/** Starts a command whose first argument is an agent. */
export const onAgent = (
  program: Program,
  name: string,
  description: string,
  ...lines: string[]
): Command<[string]> =>
  program
    .command(name)
    .description(description)
    .addHelpText('after', examples(...lines))
    .argument('<agent>');
