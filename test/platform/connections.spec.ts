import { execFileSync, spawn, spawnSync, type ChildProcess } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { connect, createServer, type AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { negotiate } from '../../src/platform/database/connection.js';
import { isOutage, openDataSource } from '../../src/platform/database/index.js';
import { hasCode } from '../../src/platform/index.js';
import { withMigrator } from '../../src/server/schema.js';
import { DatabaseLine } from '../support/database-line.js';
import { createDatabase, queryOn, withClient } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { saying, startPawl } from '../support/pawl.js';
import { until } from '../support/until.js';

const folder = folderOf();
const poolers: ChildProcess[] = [];
let database: URL;

beforeAll(async () => {
  database = new URL(await createDatabase({ migrated: false }));
  for (const name of ['server', 'stranger']) {
    const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=${name}`;
    const files = `-addext subjectAltName=DNS:localhost -keyout ${name}.key -out ${name}.crt`;
    execFileSync('openssl', `${request} ${files}`.split(' '), { cwd: folder, stdio: 'ignore' });
  }
});
afterAll(() => Promise.all(poolers.map((pooler) => pooler.kill() && once(pooler, 'exit'))));

/** PgBouncer in front of the database, with its default settings but for these. */
async function startPooler(...settings: string[]) {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  const lines = [
    '[databases]',
    `pooled = host=${database.searchParams.get('host')} dbname=${database.pathname.slice(1)} user=pawl`,
    '[pgbouncer]',
    ...['listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir =', 'auth_type = any'],
    ...['client_tls_key_file = server.key', 'client_tls_cert_file = server.crt', ...settings],
  ];
  writeFileSync(join(folder, `${port}.ini`), lines.join('\n'));
  // Like PostgreSQL, it does not run as root, so it is started as the tests' cluster is.
  const asNobody = '--unshare-user --uid 65534 --dev-bind / / --die-with-parent'.split(' ');
  const pooler = spawn('bwrap', [...asNobody, 'pgbouncer', `${port}.ini`], {
    cwd: folder,
    env: { PATH: `${process.env.PATH}:/usr/sbin` },
  });
  const said: string[] = [];
  for await (const line of createInterface(pooler.stderr)) {
    said.push(line);
    if (!line.includes('process up')) continue;
    poolers.push(pooler);
    setImmediate(() => pooler.stderr.resume());
    return `postgres://pawl@127.0.0.1:${port}/pooled`;
  }
  throw new Error(said.join('\n'));
}

it('migrates, deploys and runs behind a pooler in session mode', async () => {
  const pawl = await startPawl({ database: await startPooler('pool_mode = session') });
  expect(await (await pawl.deployed(saying('pooled'))).run()).toMatchObject({ output: 'pooled' });
  expect(await pawl.sql(`select current_setting('idle_in_transaction_session_timeout') as limit`)).toEqual([
    { limit: '15s' },
  ]);
});

it.each([0, 1])('refuses a pooler in transaction mode, with server_round_robin = %d', async (inTurn) => {
  const url = await startPooler('pool_mode = transaction', `server_round_robin = ${inTurn}`);
  await Promise.all([1, 2].map(() => queryOn(url, 'select pg_sleep(0.05)')));
  await expect(startPawl({ database: url, logger: false })).rejects.toThrow('Set pool_mode = session');
});

it.each(['disable', 'allow', 'require'])('connects as psql does where TLS is set to %s', async (offer) => {
  const address = await startPooler(`client_tls_sslmode = ${offer}`);
  const trusting = (name: string) => `&sslrootcert=${join(folder, name)}.crt`;
  const modes = ['disable', 'allow', 'prefer', 'require', 'verify-ca', 'verify-full', 'misspelt'];
  const urls = modes.flatMap((mode) =>
    ['', trusting('server'), trusting('stranger')].map((root) => `${address}?sslmode=${mode}${root}`),
  );
  const byName = `${address.replace('127.0.0.1', 'localhost')}?sslmode=verify-full${trusting('server')}`;
  const seen = new Set<string>();
  for (const url of [address, byName, ...urls]) {
    const { status, stdout } = spawnSync('psql', ['-X', url, '-c', '\\conninfo'], { encoding: 'utf8' });
    const expected = status !== 0 ? 'refused' : /TLSv/.test(stdout) ? 'encrypted' : 'plain';
    const actual = await negotiate(url).then(
      (found) => withClient(found, async ({ ssl }) => (ssl ? 'encrypted' : 'plain')),
      () => 'refused',
    );
    expect([url, actual]).toEqual([url, expected]);
    seen.add(actual);
  }
  expect(seen.size).toBe(offer === 'allow' ? 3 : 2);
});

it('says how to trust a server whose authority it does not know', async () => {
  const address = await startPooler('client_tls_sslmode = require');
  await expect(negotiate(`${address}?sslmode=verify-full`)).rejects.toThrow('file with sslrootcert');
});

it('tells a role that may not create the schemas what to ask for', async () => {
  const url = new URL(await createDatabase({ migrated: false }));
  const role = `role_${randomUUID().slice(0, 8)}`;
  await queryOn(url.href, `create role ${role} login`);
  url.username = role;
  await expect(withMigrator(url.href, (migrator) => migrator.migrate())).rejects.toMatchObject({
    code: 'SCHEMA_MISSING',
    message: expect.stringContaining('create schema if not exists pawl_queue authorization'),
  });
});

it('migrates as a role that owns the two schemas, and may create no other', async () => {
  const url = new URL(await createDatabase({ migrated: false }));
  const role = `role_${randomUUID().slice(0, 8)}`;
  await queryOn(
    url.href,
    `create role ${role} login;
     create schema pawl authorization ${role}; create schema pawl_queue authorization ${role}`,
  );
  url.username = role;
  await expect(queryOn(url.href, 'create schema other')).rejects.toThrow('permission denied');
  await withMigrator(url.href, async (migrator) => {
    await migrator.migrate();
    expect([await migrator.pending(), await migrator.drift()]).toEqual([[], []]);
  });
});

it("takes a broken socket for an outage only when it is the database's", async () => {
  const line = await DatabaseLine.to(await createDatabase());
  const source = await openDataSource({ databaseUrl: line.url, entities: [], migrations: [] });
  onTestFinished(() => source.destroy());
  const failureOf = (work: Promise<unknown>) => work.then(undefined, (error: unknown) => error);
  line.reset();
  const error = await until(async () => {
    const failure = await failureOf(source.query('select'));
    return hasCode(failure, 'ECONNRESET') && failure;
  });
  expect(isOutage(error)).toBe(true);

  const other = connect(Number(new URL(line.url).port), '127.0.0.1');
  other.write('hello');
  const [foreign] = await once(other, 'error');
  expect(foreign).toMatchObject({ code: 'ECONNRESET' });
  expect(isOutage(foreign)).toBe(false);
});
