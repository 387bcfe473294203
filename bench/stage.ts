import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PrivatePostgres } from '../src/server/private-postgres.js';
import { Baseline } from './baseline.js';
import { Model } from './model.js';
import { servePackages } from './packages.js';
import { Pawl } from './pawl.js';

export interface Stage {
  pawl: Pawl;
  baseline: Baseline;
  model: Model;
  /** Scales a number of samples or seconds down for a quick run. */
  scaled(amount: number): number;
  /** The URL of an empty database in the same cluster. */
  createDatabase(): Promise<string>;
  /** Lends a further server, on an empty database in the same cluster. */
  withOwnPawl<T>(
    variables: Record<string, string>,
    use: (pawl: Pawl, database: string) => Promise<T>,
  ): Promise<T>;
}

async function using<Part extends { stop(): Promise<void> }, T>(
  part: Part,
  use: (part: Part) => Promise<T>,
): Promise<T> {
  return use(part).finally(() => part.stop());
}

/** Lends Pawl and the baseline on one PostgreSQL cluster, which keeps its default of durable commits. */
export async function withStage(scale: number, use: (stage: Stage) => Promise<void>): Promise<void> {
  const folder = await mkdtemp(join(tmpdir(), 'pawl-bench-'));
  process.env.TEST_FOLDER = folder;
  try {
    const indexes = await servePackages();
    const model = await Model.start();
    await using(await PrivatePostgres.start(join(folder, 'postgres')), async (postgres) =>
      using(await Baseline.start(postgres.url(), model), (baseline) => {
        const createDatabase = async (): Promise<string> => postgres.url(await baseline.createDatabase());
        const withOwnPawl: Stage['withOwnPawl'] = async (variables, useOwn) => {
          const database = await createDatabase();
          return using(await Pawl.start(database, { ...indexes, ...variables }, model), (pawl) =>
            useOwn(pawl, database),
          );
        };
        return withOwnPawl({}, (pawl) =>
          use({
            pawl,
            baseline,
            model,
            createDatabase,
            withOwnPawl,
            scaled: (amount) => Math.ceil(amount * scale),
          }),
        );
      }),
    );
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
