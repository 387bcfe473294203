import { examples } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { confirm } from '../input.js';
import { Session, type Program } from '../session.js';
import { plain, timeOf } from '../terminal.js';

const ENTRIES =
  graphql(`query State($environment: String, $agent: String!, $session: String, $prefix: String, $first: Int, $after: String) {
  state(environment: $environment, agent: $agent, session: $session, prefix: $prefix, first: $first, after: $after) {
    nodes { key bytes updatedAt runId version { number } } pageInfo { hasNextPage endCursor } } }`);
const VALUE =
  graphql(`query StateValue($environment: String, $agent: String!, $session: String, $key: String!) {
  state(environment: $environment, agent: $agent, session: $session, key: $key, first: 1) { nodes { value } } }`);
const SESSIONS =
  graphql(`query StateSessions($environment: String, $agent: String!, $first: Int, $after: String) {
  stateSessions(environment: $environment, agent: $agent, first: $first, after: $after) {
    nodes { session keys bytes updatedAt } pageInfo { hasNextPage endCursor } } }`);
const CLEAR = graphql(`mutation StateClear($input: StateClearInput!) { stateClear(input: $input) {
  cleared userErrors { code message field stage file line } } }`);

const AGENT = ['<agent>', "the agent's name"] as const;
const SESSION = ['--session <name>', "this session's state, in place of the agent's own"] as const;
const PREFIX = ['--prefix <text>', 'only the keys that begin with this'] as const;

export function addStateCommands(program: Program): void {
  const state = program
    .command('state')
    .description('read and clear what agents and their sessions remember');

  state
    .command('list')
    .description('show the keys, and which version wrote each')
    .argument(...AGENT)
    .option(...SESSION)
    .option(...PREFIX)
    .addHelpText('after', examples('pawl state list poller', 'pawl state list chat --session user-42'))
    .action(async (agent, options) => {
      const session = new Session(program.opts());
      session.list(
        await session.all(ENTRIES, { agent, ...options }),
        {
          KEY: ({ key }) => key,
          BYTES: ({ bytes }) => bytes,
          WRITTEN: ({ updatedAt }) => timeOf(updatedAt),
          BY: ({ version }) => (version ? `v${version.number}` : ''),
        },
        'There are no keys.',
      );
    });

  state
    .command('get')
    .description("print a key's value as JSON")
    .argument(...AGENT)
    .argument('<key>')
    .option(...SESSION)
    .addHelpText('after', examples('pawl state get poller cursor'))
    .action(async (agent, key, options) => {
      const session = new Session(program.opts());
      const [entry] = (await session.query(VALUE, { agent, key, ...options })).nodes;
      if (!entry) throw CliError.of('KEY_NOT_FOUND', `The key "${key}" is not set.`);
      session.answer(entry.value, plain(JSON.stringify(entry.value, null, 2)));
    });

  state
    .command('sessions')
    .description('show the sessions that have state')
    .argument(...AGENT)
    .addHelpText('after', examples('pawl state sessions chat'))
    .action(async (agent) => {
      const session = new Session(program.opts());
      session.list(
        await session.all(SESSIONS, { agent }),
        {
          SESSION: (each) => each.session,
          KEYS: ({ keys }) => keys,
          BYTES: ({ bytes }) => bytes,
          WRITTEN: ({ updatedAt }) => timeOf(updatedAt),
        },
        'No session has state.',
      );
    });

  state
    .command('clear')
    .description('delete one key, or all of them')
    .argument(...AGENT)
    .argument('[key]')
    .option(...SESSION)
    .option(...PREFIX)
    .option('-y, --yes', 'do not ask')
    .addHelpText(
      'after',
      examples('pawl state clear poller cursor', 'pawl state clear chat --session user-42 --yes'),
    )
    .action(async (agent, key, { yes, ...options }) => {
      const session = new Session(program.opts());
      const keys =
        key === undefined
          ? `every key${options.prefix ? ` that begins with "${options.prefix}"` : ''}`
          : `"${key}"`;
      const owner = options.session === undefined ? agent : `session "${options.session}" of ${agent}`;
      if (!yes) await confirm(`Delete ${keys} from the state of ${owner}?`);
      const { cleared } = await session.api.mutate(CLEAR, {
        environment: session.environment,
        agent,
        key,
        ...options,
      });
      session.answer({ cleared }, `Deleted ${cleared} ${cleared === 1 ? 'key' : 'keys'}.`);
    });
}
