import { examples } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { findCredentials } from '../credentials.js';
import { Session, type Program } from '../session.js';
import { VIEWER } from './login.js';

export function addDashboardCommand(program: Program): void {
  program
    .command('dashboard')
    .description('print a link that signs a browser in to the dashboard, once')
    .addHelpText('after', examples('pawl dashboard', 'xdg-open "$(pawl dashboard)"'))
    .action(async () => {
      const session = new Session(program.opts());
      const { actor } = await session.query(VIEWER, {});
      const { url, key } = findCredentials(program.opts().url);
      const response = await fetch(`${url}/session/link`, {
        method: 'POST',
        headers: { authorization: `Bearer ${key}` },
      });
      if (!response.ok)
        throw CliError.of('NO_LINK', `${url}/session/link answered with HTTP ${response.status}.`);
      const { path, expiresAt } = (await response.json()) as { path: string; expiresAt: string };
      session.answer({ url: url + path, actor, expiresAt }, url + path);
    });
}
