import { Argument } from '@commander-js/extra-typings';
import { VERSIONED_DISPATCH } from '../../flags/flag-source.js';
import { examples } from '../arguments.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';

interface Flag {
  name: string;
  enabled: boolean;
  locked: boolean;
}

const FLAG = 'name enabled locked';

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
      if (value) await during('Checking that the flip is safe', () => session.api.mutate('flagSet', input));
      const flags = await session.api.query<Flag[]>(`{ flags { ${FLAG} } }`);
      const lines = flags.map(
        ({ name, enabled, locked }) =>
          `${name} is ${enabled ? 'on' : 'off'}${locked ? ", by the server's environment" : ''}.`,
      );
      session.answer(flags, lines.join('\n'));
    });
}
