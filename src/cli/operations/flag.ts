import { Argument } from '@commander-js/extra-typings';
import { VERSIONED_DISPATCH } from '../../flags/flag-source.js';
import { examples } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';

const FLAGS = graphql(`query Flags { flags { name enabled locked } }`);
const SET = graphql(`mutation FlagSet($input: FlagSetInput!) { flagSet(input: $input) {
  userErrors { code message field stage file line } } }`);

export function addFlagCommand(program: Program): void {
  program
    .command('flag')
    .description(`show or flip ${VERSIONED_DISPATCH} (admin)`)
    .addArgument(new Argument('[value]').choices(['on', 'off']))
    .option('--force', 'turn it off even if some agents then cannot run')
    .addHelpText('after', examples('pawl flag', 'pawl flag on'))
    .action(async (value, { force }) => {
      const session = new Session(program.opts());
      const input = { name: VERSIONED_DISPATCH, enabled: value === 'on', force };
      if (value) await during('Checking that the flip is safe', () => session.api.mutate(SET, input));
      const flags = await session.query(FLAGS, {});
      const lines = flags.map(
        ({ name, enabled, locked }) =>
          `${name} is ${enabled ? 'on' : 'off'}${locked ? ", by the server's environment" : ''}.`,
      );
      session.answer(flags, lines.join('\n'));
    });
}
