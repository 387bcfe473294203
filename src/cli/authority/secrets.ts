import { examples } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { confirm, readSecret, readText } from '../input.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

const SECRETS = graphql(`query Secrets($environment: String, $first: Int, $after: String) {
  secrets(environment: $environment, first: $first, after: $after) {
    nodes { name updatedBy updatedAt readable } pageInfo { hasNextPage endCursor } } }`);
const SET = graphql(`mutation SecretSet($input: SecretSetInput!) { secretSet(input: $input) {
  userErrors { code message field stage file line } } }`);
const IMPORT = graphql(`mutation SecretsImport($input: SecretsImportInput!) { secretsImport(input: $input) {
  added replaced skipped userErrors { code message field stage file line } } }`);
const DELETE = graphql(`mutation SecretDelete($input: SecretDeleteInput!) { secretDelete(input: $input) {
  userErrors { code message field stage file line } } }`);
const ROTATE = graphql(`mutation SecretsRotate { secretsRotate { rotated unreadable } }`);

export function addSecretCommands(program: Program): void {
  const secrets = program.command('secrets').description('manage the values that env:NAME stands for');

  secrets
    .command('set')
    .description('store a secret, from a hidden prompt or from stdin')
    .argument('<name>', 'as in env:NAME')
    .option('--create', 'refuse if there is one of this name already')
    .option('--verbatim', 'store it even if it looks like a NAME=value line, or is in quotes')
    .addHelpText(
      'after',
      examples('pawl secrets set OPENAI_API_KEY', 'pawl secrets set GITHUB_TOKEN -e prod'),
    )
    .action(async (name, { verbatim, create }) => {
      const session = new Session(program.opts());
      if (name.includes('='))
        throw CliError.of(
          'INVALID_INPUT',
          'Give the name alone. The value is asked for, or read from stdin.',
        );
      await session.api.mutate(SET, {
        environment: session.environment,
        name,
        value: await readSecret(name),
        verbatim,
        create,
      });
      session.answer({ name }, `Stored ${name}. The next call that names it uses it.`);
    });

  secrets
    .command('import')
    .description('store the values of a .env file as secrets')
    .argument('[file]', 'the file, or - for stdin', '.env')
    .option('--create', 'store nothing if any of them exists already')
    .addHelpText(
      'after',
      examples('pawl secrets import', 'pawl secrets import .env.production -e production'),
    )
    .action(async (file, { create }) => {
      const session = new Session(program.opts());
      const input = { environment: session.environment, text: await readText(file), create };
      const result = await session.api.mutate(IMPORT, input);
      const lines = Object.entries({
        Added: result.added,
        Replaced: result.replaced,
        "Skipped, as too short for a secret (an Agent's env takes plain values)": result.skipped,
      }).flatMap(([what, names]) => (names.length > 0 ? `${what}: ${names.join(', ')}` : []));
      session.answer(result, lines.join('\n'));
    });

  secrets
    .command('list')
    .description('show the names of the secrets')
    .addHelpText('after', examples('pawl secrets list -e prod'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(SECRETS, {}),
        {
          NAME: ({ name }) => name,
          SET: ({ updatedAt }) => timeOf(updatedAt),
          BY: ({ updatedBy }) => updatedBy,
          STATE: ({ readable }) => (readable ? 'ok' : 'its key is missing'),
        },
        'There are no secrets yet.',
      );
    });

  secrets
    .command('delete')
    .description('delete a secret')
    .argument('<name>', 'as in env:NAME')
    .option('-y, --yes', 'do not ask')
    .addHelpText('after', examples('pawl secrets delete GITHUB_TOKEN --yes'))
    .action(async (name, { yes }) => {
      const session = new Session(program.opts());
      if (!yes) await confirm(`Delete ${name}? Calls that name it will fail.`);
      await session.api.mutate(DELETE, { environment: session.environment, name });
      session.answer({ name }, `Deleted ${name}.`);
    });

  secrets
    .command('rotate')
    .description('encrypt every secret again with the first of PAWL_ENCRYPTION_KEYS (admin)')
    .addHelpText('after', examples('pawl secrets rotate'))
    .action(async () => {
      const session = new Session(program.opts());
      const result = await session.query(ROTATE, {});
      const moved = `Moved ${result.rotated} to the current key.`;
      if (result.unreadable.length === 0) return session.answer(result, moved);
      throw CliError.of(
        'KEY_UNAVAILABLE',
        `${moved} The server cannot decrypt these: ${result.unreadable.join(', ')}.`,
      );
    });
}
