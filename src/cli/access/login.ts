import { Api } from '../api.js';
import { examples } from '../arguments.js';
import { findUrl, forgetKey, storeCredentials, storedKey } from '../credentials.js';
import { graphql } from '../graphql.js';
import { readSecret } from '../input.js';
import { answer, Session, type Program } from '../session.js';
import { color, plain } from '../terminal.js';

export const VIEWER = graphql(`query Viewer { viewer { actor environment scopes } }`);

export function addLoginCommands(program: Program): void {
  program
    .command('login')
    .description('store a key for a server, and make that server the current one')
    .argument('[url]', 'the server')
    .addHelpText(
      'after',
      examples('pawl login https://pawl.example.com', 'pawl login https://pawl.example.com < key.txt'),
    )
    .action(async (given) => {
      const url = findUrl(given ?? program.opts().url);
      if (/^http:\/\/(?!(localhost|127\.[\d.]+|\[::1\])([:/]|$))/.test(url))
        console.error(color.yellow(`${url} is not https, so the key travels unencrypted.`));
      const known = storedKey(url);
      const typed = await readSecret(`Key for ${url}${known ? ' (Enter keeps the stored one)' : ''}`);
      const credentials = { url, key: typed.trim() || known || '' };
      await showViewer(new Session(program.opts(), new Api(credentials)));
      storeCredentials(credentials);
    });

  program
    .command('logout')
    .description("forget the current server's key")
    .addHelpText('after', examples('pawl logout', 'pawl logout --url https://pawl.example.com'))
    .action(() => {
      const url = findUrl(program.opts().url);
      const forgotten = forgetKey(url);
      answer(
        program.opts(),
        { url, forgotten },
        `${forgotten ? 'Forgot the' : 'There is no stored'} key for ${url}.`,
      );
    });

  program
    .command('whoami')
    .description('show the server, and what the key may do there')
    .addHelpText('after', examples('pawl whoami'))
    .action(() => showViewer(new Session(program.opts())));
}

async function showViewer(session: Session): Promise<void> {
  const viewer = await session.query(VIEWER, {});
  const { actor, environment, scopes } = viewer;
  const rights = environment ? `${scopes.join(', ')} in ${environment}` : 'everything, in every environment';
  const { url } = session.api;
  session.answer({ url, ...viewer }, plain(`You are ${actor} on ${url}, and may do: ${rights}.`));
}
