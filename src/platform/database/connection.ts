import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { DomainError, hasCode, messageOf } from '../errors.js';
import { WatchedClient } from './outage.js';

/** Without probes, a connection whose peer vanished would wait two hours to learn of it. */
export const NOTICE_DEAD_PEERS = { keepAlive: true, keepAliveInitialDelayMillis: 5000 };

/** Whoever next needs the connection meets the failure, and reports it. */
const ignore = (): void => undefined;

/** What every pool has. It sets its parameter in each connection, as a pooler would refuse that in the greeting. */
export const poolWith = (assignment: string): pg.PoolConfig => ({
  ...NOTICE_DEAD_PEERS,
  Client: WatchedClient,
  // eslint-disable-next-line @typescript-eslint/no-misused-promises -- The pool does wait for it.
  onConnect: (client) => client.query(`set ${assignment}`),
});

/** What each `sslmode` tries, in order. `pg` itself never tries a second way. */
const SSL_MODES = new Map([
  ['disable', ['disable']],
  ['allow', ['disable', 'require']],
  ['prefer', ['require', 'disable']],
  ['require', ['require']],
  ['no-verify', ['require']],
  ['verify-ca', ['verify-ca']],
  ['verify-full', ['verify-full']],
]);

const UNKNOWN_AUTHORITY = [
  'DEPTH_ZERO_SELF_SIGNED_CERT',
  'SELF_SIGNED_CERT_IN_CHAIN',
  'UNABLE_TO_GET_ISSUER_CERT_LOCALLY',
  'UNABLE_TO_VERIFY_LEAF_SIGNATURE',
];

/** Connects as psql would, and returns a URL with which `pg` connects in the same way. */
export async function negotiate(databaseUrl: string): Promise<string> {
  const failures: unknown[] = [];
  for (const url of readUrl(databaseUrl)) {
    const client = await connect(url).catch((error: unknown) => {
      // The choice lasts as long as the process, so a server that is only away or busy must not decide it.
      if (hasCode(error, 'ECONNREFUSED', 'ECONNRESET', 'ETIMEDOUT', '57P03', '53300')) throw error;
      failures.push(error);
    });
    if (!client) continue;
    await assertOwnSession(client, url).finally(() => client.end());
    return url;
  }
  // That TLS is missing, or is demanded, says less than the other try's wrong password does.
  const failure =
    failures.find((error) => !/support SSL|no encryption/.test(messageOf(error))) ?? failures[0];
  if (!hasCode(failure, ...UNKNOWN_AUTHORITY)) throw failure;
  throw badUrl(
    `the server's certificate is not from an authority that Pawl trusts (${messageOf(failure)}). ` +
      "Name that authority's file with sslrootcert.",
  );
}

function readUrl(url: string): string[] {
  try {
    return waysToConnect(url);
  } catch (error) {
    if (!hasCode(error, 'ERR_INVALID_URL')) throw error;
    throw badUrl('it is not a valid URL. Percent-encode a #, / or ? in its password.');
  }
}

function waysToConnect(url: string): string[] {
  const given = new URLSearchParams(url.split('?')[1]);
  // Of two parameters with one name, `pg` takes the later.
  const withSsl = (mode: string, rootFile = ''): string =>
    `${url}${url.includes('?') ? '&' : '?'}uselibpqcompat=true&sslmode=${mode}&sslrootcert=${encodeURI(rootFile)}`;
  if (given.has('ssl') && !given.has('sslmode')) return [url];
  if (new pg.Client(withSsl('disable')).host.startsWith('/')) return [withSsl('disable')];

  const ownRoot = join(homedir(), '.postgresql', 'root.crt');
  const root = given.get('sslrootcert') || process.env.PGSSLROOTCERT || (existsSync(ownRoot) ? ownRoot : '');
  const asksForTls = ['sslrootcert', 'sslcert', 'sslnegotiation'].some((name) => given.has(name));
  // Whoever names a certificate and no mode is never given a connection that is not verified.
  const unstated = asksForTls || root === 'system' ? 'verify-full' : 'prefer';
  const mode = given.get('sslmode') || process.env.PGSSLMODE || unstated;
  const tries = SSL_MODES.get(mode);
  if (!tries) throw badUrl(`sslmode must be one of: ${[...SSL_MODES.keys()].join(', ')}.`);
  if (root === 'system' && mode !== 'verify-full')
    throw badUrl('sslrootcert=system needs sslmode=verify-full.');
  if (!root && mode === 'verify-ca')
    throw badUrl("sslmode=verify-ca needs sslrootcert, the authority's file.");
  const trustsFile = root !== 'system' && mode !== 'no-verify';
  return tries.map((each) => withSsl(each, trustsFile && each !== 'disable' ? root : ''));
}

const badUrl = (problem: string): DomainError =>
  new DomainError('BAD_SETTING', `The database's URL cannot be used: ${problem}`);

async function connect(connectionString: string): Promise<pg.Client> {
  const client = new pg.Client({ connectionString, application_name: 'pawl', ...NOTICE_DEAD_PEERS });
  await client.on('error', ignore).connect();
  return client;
}

/** A pooler in transaction mode either lends one client's backend to the next, or moves a client between backends. */
async function assertOwnSession(client: pg.Client, url: string): Promise<void> {
  const backendOf = async (each: pg.Client): Promise<number | undefined> =>
    (await each.query<{ pid: number }>('select pg_backend_pid() as pid')).rows[0]?.pid;
  const other = await connect(url);
  try {
    const own = await backendOf(client);
    const isKept = async (): Promise<boolean> => (await backendOf(client)) === own;
    if ((await isKept()) && (await backendOf(other)) !== own && (await isKept())) return;
  } finally {
    await other.end();
  }
  throw badUrl(
    'it leads to a pooler in transaction or statement mode. Pawl uses LISTEN and prepared statements, which need ' +
      'a whole session. Set pool_mode = session for this database, or connect to PostgreSQL itself.',
  );
}
