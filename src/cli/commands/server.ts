import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { defaultDataDir } from '../../platform/config/data-dir.js';
import type { Migrator } from '../../platform/index.js';
import type { DevServer } from '../../server/index.js';
import { Api } from '../api.js';
import { wholeNumber } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { storeCredentials } from '../credentials.js';
import { Session, type Program } from '../session.js';
import { color } from '../terminal.js';

const loadServer = () => import('../../server/index.js');

export function addServerCommands(program: Program): void {
  program
    .command('dev')
    .description('serve on loopback, with a private PostgreSQL')
    .option('--port <number>', 'the port', wholeNumber, 4747)
    .option('--data-dir <dir>', 'where everything is stored', process.env.PAWL_DATA_DIR || defaultDataDir())
    .option('--tour', 'on a new data folder, first walk an example agent through a deploy and a rollback')
    .action(async ({ port, dataDir, tour }) => {
      const { withDevServer, serveUntilStopped } = await loadServer();
      await withDevServer(dataDir, port, async (server) => {
        storeCredentials({ url: server.url, key: server.adminKey });
        if (tour && server.isNew) await showTour(server);
        console.log(
          `\nPawl is serving ${color.bold(`${server.url}/graphql`)}. The pawl command has its admin key. Ctrl-C stops it.`,
        );
        await serveUntilStopped(server);
      });
    });

  program
    .command('demo')
    .description('walk an example agent through a deploy and a rollback, in a scratch folder')
    .action(async () => {
      const folder = await mkdtemp(join(tmpdir(), 'pawl-demo-'));
      await (
        await loadServer()
      )
        .withDevServer(folder, 0, showTour)
        .finally(() => rm(folder, { recursive: true, force: true }));
    });

  program
    .command('serve')
    .description('serve on DATABASE_URL')
    .option('--host <address>', 'the address to listen on (default: PAWL_HOST, or 127.0.0.1)')
    .option('--port <number>', 'the port (default: PORT, or 4747)', wholeNumber)
    .action(async (options) => (await loadServer()).serve(options));

  addDatabaseCommands(program);
}

function addDatabaseCommands(program: Program): void {
  const db = program.command('db').description('manage the schema on DATABASE_URL');
  const reporting = (work: (migrator: Migrator) => Promise<string>) => async (): Promise<void> => {
    const { withMigrator, loadServerSettings } = await loadServer();
    const message = await withMigrator((await loadServerSettings()).database, work);
    console.log(program.opts().json ? JSON.stringify({ message }) : message);
  };

  db.command('migrate')
    .description('apply the pending migrations')
    .action(
      reporting(
        async (migrator) =>
          `Applied ${(await migrator.migrate()).join(', ') || 'nothing: the schema is up to date'}.`,
      ),
    );

  db.command('revert')
    .description('undo the newest migration, and drop what it added')
    .action(
      reporting(
        async (migrator) => `Reverted ${(await migrator.revert()) ?? 'nothing: no migration is applied'}.`,
      ),
    );

  db.command('check')
    .description('compare the live schema with the entities')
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

async function showTour({ url, adminKey }: DevServer): Promise<void> {
  const { tour } = await import('../actions/tour.js');
  await tour(new Session({ environment: 'default' }, new Api({ url, key: adminKey })));
}
