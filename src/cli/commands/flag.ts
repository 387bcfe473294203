import { Argument } from '@commander-js/extra-typings';
import { VERSIONED_DISPATCH } from '../../flags/flag-source.js';
import { Session, type Program } from '../session.js';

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
    .action(async (value, { force }) => {
      const session = new Session(program.opts());
      if (value)
        await session.api.mutate('flagSet', { name: VERSIONED_DISPATCH, enabled: value === 'on', force });
      const flags = await session.api.query<Flag[]>(`{ flags { ${FLAG} } }`);
      const lines = flags.map(
        ({ name, enabled, locked }) =>
          `${name} is ${enabled ? 'on' : 'off'}${locked ? ", by the server's environment" : ''}.`,
      );
      session.answer(flags, lines.join('\n'));
    });
}
