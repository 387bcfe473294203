import { examples, LIMIT, oneOf } from '../arguments.js';
import { graphql } from '../graphql.js';
import { confirm } from '../input.js';
import { Session, type Program } from '../session.js';
import { plain, timeOf } from '../terminal.js';

const API_KEY = graphql(
  `fragment ApiKey on ApiKey { id name environment scopes agents workflows createdAt revokedAt }`,
);
const KEYS = graphql(`query ApiKeys { apiKeys { ...ApiKey } }`, [API_KEY]);
const CREATE_KEY = graphql(
  `mutation ApiKeyCreate($input: ApiKeyCreateInput!) { apiKeyCreate(input: $input) {
    key apiKey { ...ApiKey } userErrors { code message field stage file line } } }`,
  [API_KEY],
);
const REVOKE_KEY = graphql(
  `mutation ApiKeyRevoke($input: ApiKeyRevokeInput!) { apiKeyRevoke(input: $input) {
    apiKey { ...ApiKey triggers } userErrors { code message field stage file line } } }`,
  [API_KEY],
);
const ENVIRONMENTS = graphql(`query Environments { environments { name requiredDriver createdAt } }`);
const CREATE_ENVIRONMENT = graphql(`mutation EnvironmentCreate($input: EnvironmentCreateInput!) {
  environmentCreate(input: $input) {
    environment { name createdAt } userErrors { code message field stage file line } } }`);
const REQUIRE_DRIVER = graphql(`mutation EnvironmentRequireDriver($input: EnvironmentRequireDriverInput!) {
  environmentRequireDriver(input: $input) {
    environment { name requiredDriver createdAt } userErrors { code message field stage file line } } }`);
const CHANGES = graphql(`query Changes($environment: String, $subject: String, $first: Int, $after: String) {
  changes(environment: $environment, subject: $subject, first: $first, after: $after) {
    nodes { createdAt actor action subject detail } pageInfo { hasNextPage endCursor } } }`);
const INSTALLATION_CHANGES = graphql(`query InstallationChanges($first: Int, $after: String) {
  installationChanges(first: $first, after: $after) {
    nodes { createdAt actor action subject detail } pageInfo { hasNextPage endCursor } } }`);
const scope = oneOf('READ', 'RUN', 'DEPLOY', 'APPLY', 'APPROVE');
const names = (list: string, earlier: string[] = []): string[] => [
  ...earlier,
  ...list.split(',').map((name) => name.trim()),
];

export function addAccessCommands(program: Program): void {
  addKeyCommands(program);
  addEnvironmentCommands(program);
  addChangesCommand(program);
}

function addKeyCommands(program: Program): void {
  const keys = program.command('keys').description('manage API keys (admin)');

  keys
    .command('list', { isDefault: true })
    .description('list the keys, newest first')
    .addHelpText('after', examples('pawl keys list', 'pawl keys list -e production'))
    .action(async () => {
      const session = new Session(program.opts());
      const all = await session.query(KEYS, {});
      session.list(
        all.filter(({ environment }) => environment === (session.environment ?? environment)),
        {
          ID: ({ id }) => id,
          NAME: ({ name }) => name,
          ENVIRONMENT: ({ environment }) => environment,
          SCOPES: ({ scopes }) => scopes.join(','),
          ONLY: ({ agents, workflows }) => agents && [...agents, ...(workflows ?? [])].join(','),
          REVOKED: ({ revokedAt }) => revokedAt && timeOf(revokedAt),
        },
        'There is no key yet.',
      );
    });

  keys
    .command('create')
    .description('make a key, and show it this once')
    .argument('<name>', 'who or what will use it')
    .requiredOption('-s, --scopes <list>', 'some of read,run,deploy,apply,approve', (list) =>
      list.split(',').map(scope),
    )
    .option('--agents <list>', 'limit it to running these agents, and to reading its own runs', names)
    .option('--workflows <list>', 'the same for workflows', names)
    .addHelpText(
      'after',
      examples(
        'pawl keys create ci --scopes read,deploy -e production',
        'pawl keys create website --scopes run --agents chat',
      ),
    )
    .action(async (name, options) => {
      const session = new Session(program.opts());
      const input = { environment: session.environment ?? 'default', name, ...options };
      const { key, apiKey } = await session.api.mutate(CREATE_KEY, input);
      session.progress(`Key ${apiKey.id} opens ${apiKey.environment}. It will not be shown again.\n`);
      session.answer({ ...apiKey, key }, key ?? '');
    });

  keys
    .command('revoke')
    .description('stop a key for good, and pause the triggers that it set')
    .argument('<id>', 'as `pawl keys list` shows it')
    .option('-y, --yes', 'do not ask first')
    .addHelpText('after', examples('pawl keys revoke 019b7e2a-6c1d-7e55-8a0b-3f6d1c9e4b27 --yes'))
    .action(async (id, { yes }) => {
      const session = new Session(program.opts());
      if (!yes) await confirm('Revoke this key for good?');
      const { apiKey } = await session.api.mutate(REVOKE_KEY, { id });
      const { name, triggers } = apiKey;
      const paused = triggers.length > 0 ? ` Paused what it had set: ${triggers.join(', ')}.` : '';
      session.answer(apiKey, plain(`Revoked the key of ${name}.${paused}`));
    });
}

function addEnvironmentCommands(program: Program): void {
  const environments = program.command('environments').description('list, create and set up environments');

  environments
    .command('list', { isDefault: true })
    .description('list the environments that the key can act in')
    .addHelpText('after', examples('pawl environments list'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.query(ENVIRONMENTS, {}),
        {
          ENVIRONMENT: ({ name }) => name,
          DRIVER: ({ requiredDriver }) => requiredDriver?.toLowerCase() ?? 'any',
          CREATED: ({ createdAt }) => timeOf(createdAt),
        },
        'This key can act in no environment.',
      );
    });

  environments
    .command('create')
    .description('create an environment (admin)')
    .argument('<name>')
    .addHelpText('after', examples('pawl environments create production'))
    .action(async (name) => {
      const session = new Session(program.opts());
      const { environment } = await session.api.mutate(CREATE_ENVIRONMENT, { name });
      session.answer(environment, `Created ${name}.`);
    });

  environments
    .command('require')
    .description(
      "keep an environment's runs, builds and rehearsals to workers with one sandbox driver (admin)",
    )
    .argument('<name>')
    .argument('<driver>', 'bubblewrap, gvisor, e2b, or any', oneOf('BUBBLEWRAP', 'GVISOR', 'E2B', 'ANY'))
    .addHelpText(
      'after',
      examples('pawl environments require production gvisor', 'pawl environments require production any'),
    )
    .action(async (name, choice) => {
      const session = new Session(program.opts());
      const driver = choice === 'ANY' ? null : choice;
      const { environment } = await session.api.mutate(REQUIRE_DRIVER, { name, driver });
      const who = driver
        ? `Only workers with PAWL_SANDBOX=${driver.toLowerCase()} now take`
        : 'Any worker now takes';
      session.answer(environment, `${who} the work of ${name}.`);
    });
}

function addChangesCommand(program: Program): void {
  program
    .command('changes')
    .description('show who changed what, newest first')
    .argument('[subject]', 'only one subject, such as agent:triage')
    .option('--installation', 'the changes to flags and packages (admin)')
    .option(...LIMIT)
    .addHelpText('after', examples('pawl changes agent:triage', 'pawl changes --installation'))
    .action(async (subject, { installation, limit }, command) => {
      if (installation && subject) command.error('error: --installation takes no subject');
      const session = new Session(program.opts());
      session.list(
        await (installation
          ? session.all(INSTALLATION_CHANGES, {}, limit)
          : session.all(CHANGES, { subject }, limit)),
        {
          WHEN: ({ createdAt }) => timeOf(createdAt),
          WHO: ({ actor }) => actor,
          ACTION: ({ action }) => action,
          SUBJECT: ({ subject }) => subject,
          DETAIL: ({ detail }) => JSON.stringify(detail).slice(0, 80),
        },
        'Nothing has changed yet.',
      );
    });
}
