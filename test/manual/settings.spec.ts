import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { Module } from '@nestjs/common';
import { ConfigModule, ConfigService } from '@nestjs/config';
import { NestFactory } from '@nestjs/core';
import { PawlModule } from '../../src/pawl.module.js';
import { RunSettings } from '../../src/runs/index.js';
import { ROOT, runPawl } from '../support/cli.js';
import { createDatabase } from '../support/database.js';
import { textOf } from '../support/docs.js';
import { folderOf } from '../support/folders.js';
import { startPawl } from '../support/pawl.js';

it('names every bad setting at once, whichever module it belongs to', async () => {
  const variables = { PAWL_RUN_SLOTS: 'many', PAWL_ADMIN_KEY: 'short', PAWL_GC_INTERVAL_SECONDS: '1h' };
  const message = await startPawl({ variables, logger: false }).catch(String);
  expect(message).toContain('PAWL_RUN_SLOTS must be a whole number');
  expect(message).toContain('PAWL_GC_INTERVAL_SECONDS must be a whole number');
  expect(message).toContain('PAWL_ADMIN_KEY needs 8 characters');
});

it.each([
  ['serve', { PAWL_RUN_SLOTS: '0' }, 'BAD_SETTING PAWL_RUN_SLOTS must be a whole number, 1 or more.'],
  [
    'serve',
    { PAWL_TOOL_TIMEOUT_SECONDS: '31536000' },
    'BAD_SETTING PAWL_TOOL_TIMEOUT_SECONDS must be 604800 or less.',
  ],
  [
    'serve',
    { DATABASE_URL: 'postgres://pawl:p#w/x@127.0.0.1/pawl' },
    "BAD_SETTING The database's URL cannot be used: it is not a valid URL. Percent-encode a #, / or ? in its password.",
  ],
  ['serve', { PORT: '70000' }, 'BAD_SETTING PORT must be 65535 or less.'],
  ['serve', { PORT: 'http' }, 'BAD_SETTING PORT must be a whole number, 0 or more.'],
  ['worker', { PAWL_WORKER_PORT: '70000' }, 'BAD_SETTING PAWL_WORKER_PORT must be 65535 or less.'],
  [
    'worker',
    { PAWL_MIGRATE: 'false' },
    'MIGRATIONS_PENDING The database is behind this release. Run `pawl db migrate`.',
  ],
])('has `pawl %s` with %j say only what is wrong', async (command, variables, line) => {
  const env = {
    DATABASE_URL: await createDatabase({ migrated: false }),
    PAWL_DATA_DIR: folderOf(),
    ...variables,
  };
  expect(await runPawl([command], { env })).toMatchObject({ code: 1, stdout: '', stderr: `${line}\n` });
});

it("keeps its configuration apart from a host application's", async () => {
  const variables = { PAWL_DATA_DIR: folderOf(), PAWL_RUN_SLOTS: '3' };
  const config = ConfigModule.forRoot({ isGlobal: true, ignoreEnvFile: true, load: [() => ({ own: 1 })] });
  const pawl = PawlModule.forRoot({ database: await createDatabase(), worker: false, variables });
  @Module({ imports: [config, pawl] })
  class Host {}
  const app = await NestFactory.createApplicationContext(Host, { logger: false, abortOnError: false });
  const hosts = ['own', 'RunSettings', 'PAWL_RUN_SLOTS'].map((key) => app.get(ConfigService).get(key));
  const { slots } = app.get(RunSettings);
  await app.close();
  expect({ hosts, slots }).toEqual({ hosts: [1, undefined, undefined], slots: 3 });
});

it('has an index that `npm run docs:settings` would leave as it is', () => {
  const printed = execFileSync(process.execPath, [join(ROOT, 'scripts/print-settings.mjs')]).toString();
  expect(textOf('docs/reference/settings.md')).toBe(printed);
});
