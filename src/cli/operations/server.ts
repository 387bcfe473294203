import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultDataDir } from '../../platform/config/data-dir.js';
import type { Migrator } from '../../platform/database/index.js';
import type { DevServer } from '../../server/index.js';
import { Api } from '../api.js';
import { examples, port } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { storeCredentials } from '../credentials.js';
import { answer, Session, type GlobalOptions, type Program } from '../session.js';
import { color } from '../terminal.js';

const loadServer = () => import('../../server/index.js');

export function addServerCommands(program: Program): void {
  program
    .command('dev')
    .description('serve on loopback, with a private PostgreSQL')
    .option('--port <number>', 'the port, or 0 for any free one', port, 4747)
    .option('--data-dir <dir>', 'where everything is stored', process.env.PAWL_DATA_DIR || defaultDataDir())
    .option('--tour', 'on a new data folder, first walk an example agent through a deploy and a rollback')
    .addHelpText('after', examples('pawl dev', 'pawl dev --port 0 --data-dir /tmp/scratch'))
    .action(async ({ port, dataDir, tour }) => {
      const { withDevServer, serveUntilStopped, signInLink } = await loadServer();
      await withDevServer(dataDir, port, async (server) => {
        storeCredentials({ url: server.url, key: server.adminKey });
        if (tour && server.isNew) await showTour(server, program.opts());
        const dashboard = await signInLink(server);
        const welcome = [
          `\nPawl is serving ${color.bold(`${server.url}/graphql`)}, and the pawl command has its admin key.`,
          `Open the dashboard with this link, which works once:\n\n  ${color.cyan(dashboard)}\n`,
          color.dim('Ctrl-C stops it.'),
        ];
        answer(program.opts(), { url: server.url, dashboard }, welcome.join('\n'));
        await serveUntilStopped(server);
      });
    });

  program
    .command('demo')
    .description('walk an example agent through a deploy and a rollback, in a scratch folder')
    .addHelpText('after', examples('pawl demo'))
    .action(async () => {
      const { withDevServer } = await loadServer();
      const folder = await mkdtemp(join(tmpdir(), 'pawl-demo-'));
      await withDevServer(folder, 0, (server) => showTour(server, program.opts())).finally(() =>
        rm(folder, { recursive: true, force: true }),
      );
    });

  program
    .command('serve')
    .description('serve on DATABASE_URL')
    .option('--host <address>', 'the address to listen on (default: PAWL_HOST, or 127.0.0.1)')
    .option('--port <number>', 'the port (default: PORT, or 4747)', port)
    .addHelpText('after', examples('pawl serve --host 0.0.0.0'))
    .action(async (options) => (await loadServer()).serve({ ...options, ...logFormatOf(program) }));

  program
    .command('doctor')
    .description('check the sandbox, the database, the runtimes and the server, and name each fix')
    .addHelpText('after', examples('pawl doctor'))
    .action(async () => (await import('./doctor.js')).doctor(program.opts()));

  addDatabaseCommands(program);
}

/** For a process that has no result, --json is about its log. */
export const logFormatOf = (program: Program): { logFormat?: 'json' } =>
  program.opts().json ? { logFormat: 'json' } : {};

function addDatabaseCommands(program: Program): void {
  const db = program.command('db').description('manage the schema on DATABASE_URL');
  const reporting = (work: (migrator: Migrator) => Promise<string>) => async (): Promise<void> => {
    const { withMigrator, loadServerSettings } = await loadServer();
    const message = await withMigrator((await loadServerSettings()).database, work);
    answer(program.opts(), { message }, message);
  };

  db.command('migrate')
    .description('apply the pending migrations')
    .addHelpText('after', examples('pawl db migrate'))
    .action(
      reporting(
        async (migrator) =>
          `Applied ${(await migrator.migrate()).join(', ') || 'nothing: the schema is up to date'}.`,
      ),
    );

  db.command('revert')
    .description('undo the newest migration, and drop what it added')
    .addHelpText('after', examples('pawl db revert'))
    .action(
      reporting(
        async (migrator) => `Reverted ${(await migrator.revert()) ?? 'nothing: no migration is applied'}.`,
      ),
    );

  db.command('check')
    .description('compare the live schema with the entities')
    .addHelpText('after', examples('pawl db check'))
    .action(
      reporting(async (migrator) => {
        const pending = await migrator.pending();
        if (pending.length > 0)
          throw CliError.of('MIGRATIONS_PENDING', `Run \`pawl db migrate\` to apply: ${pending.join(', ')}.`);
        const drift = await migrator.drift();
        if (drift.length > 0)
          throw CliError.of(
            'SCHEMA_DRIFT',
            `The schema differs from the entities by:\n${drift.join(';\n')};`,
          );
        return 'The schema matches the entities.';
      }),
    );
}

async function showTour({ url, adminKey }: DevServer, { json }: GlobalOptions): Promise<void> {
  const { tour } = await import('./tour.js');
  await tour(new Session({ environment: 'default', json }, new Api({ url, key: adminKey })));
}
