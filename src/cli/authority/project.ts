import { examples } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { plain, timeOf } from '../terminal.js';
import type { Source } from './plans.js';

const FOLDER = ['[dir]', 'the folder that holds project.yaml', '.'] as const;
const ACCEPT_RISKS = ['--accept-risks', 'do not ask before a HIGH risk'] as const;
const EXPECT = [
  '--expect <digest>',
  'refuse unless this snapshot, or "none", is still the current one',
] as const;

const HISTORY = graphql(`query SnapshotHistory($environment: String, $first: Int, $after: String) {
  snapshotHistory(environment: $environment, first: $first, after: $after) {
    nodes { digest previousDigest actor createdAt restored highRisks } pageInfo { hasNextPage endCursor } } }`);
const SNAPSHOT = graphql(`fragment Snapshot on Snapshot {
  digest environment formatVersion compilerVersion graph manifest schemas }`);
const CURRENT = graphql(
  `query Current($environment: String) { currentSnapshot(environment: $environment) { ...Snapshot } }`,
  [SNAPSHOT],
);
const BY_DIGEST = graphql(
  `query ByDigest($environment: String, $digest: String!) {
    snapshot(environment: $environment, digest: $digest) { ...Snapshot } }`,
  [SNAPSHOT],
);

const plans = (): Promise<typeof import('./plans.js')> => import('./plans.js');

async function filesIn(folder: string): Promise<Source> {
  const { readProjectFolder } = await import('./project-folder.js');
  return { files: await readProjectFolder(folder) };
}

export function addProjectCommands(program: Program): void {
  program
    .command('validate')
    .description("check a project's files, with no server")
    .argument(...FOLDER)
    .addHelpText('after', examples('pawl validate', 'pawl validate authority -e prod'))
    .action(async (dir) => {
      const { readProjectFolder } = await import('./project-folder.js');
      const files = await readProjectFolder(dir);
      const [{ validate }, { describeWarnings }] = await Promise.all([
        import('./validate.js'),
        import('./plan-text.js'),
      ]);
      const { json, environment = process.env.PAWL_ENVIRONMENT || undefined } = program.opts();
      const result = validate(files, environment);
      const text = `${describeWarnings(result.warnings)}\n${result.name} is valid for: ${result.environments.join(', ')}.`;
      console.log(json ? JSON.stringify(result, null, 2) : text.trimStart());
    });

  program
    .command('plan')
    .description('show how a project would change what runs may do')
    .argument(...FOLDER)
    .addHelpText('after', examples('pawl plan', 'pawl plan authority -e prod --json'))
    .action(async (dir) => (await plans()).plan(new Session(program.opts()), await filesIn(dir)));

  program
    .command('apply')
    .description("make a project the environment's current snapshot")
    .argument(...FOLDER)
    .option(...ACCEPT_RISKS)
    .option(...EXPECT)
    .addHelpText('after', examples('pawl apply', 'pawl apply -e prod --expect 3f9a1c07be42 --accept-risks'))
    .action(async (dir, options) =>
      (await plans()).apply(new Session(program.opts()), await filesIn(dir), options),
    );

  addSnapshotCommands(program);
}

function addSnapshotCommands(program: Program): void {
  const snapshots = program.command('snapshots').description('read and restore what was applied');

  snapshots
    .command('list')
    .description('show who made which snapshot current, newest first')
    .addHelpText('after', examples('pawl snapshots list -e prod'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(HISTORY, {}),
        {
          DIGEST: ({ digest }) => digest.slice(0, 12),
          WHEN: ({ createdAt }) => timeOf(createdAt),
          WHO: ({ actor }) => actor,
          HOW: ({ restored }) => (restored ? 'restored' : 'applied'),
          'HIGH RISKS': ({ highRisks }) => highRisks,
        },
        'Nothing has been applied yet.',
      );
    });

  snapshots
    .command('show')
    .description("print a snapshot's graph, manifest and schemas")
    .argument('[digest]', '8 or more characters of it (default: the current one)')
    .addHelpText('after', examples('pawl snapshots show', 'pawl snapshots show 3f9a1c07be42 --json'))
    .action(async (digest) => {
      const session = new Session(program.opts());
      const snapshot = await (digest ? session.query(BY_DIGEST, { digest }) : session.query(CURRENT, {}));
      if (!snapshot)
        throw CliError.of('SNAPSHOT_NOT_FOUND', 'There is no such snapshot. See `pawl snapshots list`.');
      const { stringify } = await import('yaml');
      session.answer(snapshot, plain(stringify(snapshot, { lineWidth: 0 })).trimEnd());
    });

  snapshots
    .command('restore')
    .description('make an earlier snapshot current again')
    .argument('<digest>', '8 or more characters of it')
    .option(...ACCEPT_RISKS)
    .option(...EXPECT)
    .addHelpText('after', examples('pawl snapshots restore 3f9a1c07be42'))
    .action(async (digest, options) =>
      (await plans()).apply(new Session(program.opts()), { digest }, options),
    );
}
