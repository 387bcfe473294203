import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { dirname, join } from 'node:path';
import { CliError, EXIT } from './cli-error.js';

export interface Credentials {
  url: string;
  key: string;
}

interface Stored {
  current?: string;
  /** By server, so that a key is never sent to another one. */
  keys: Record<string, string>;
}

const file = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'pawl', 'credentials.json');
const read = (): Stored =>
  existsSync(file()) ? (JSON.parse(readFileSync(file(), 'utf8')) as Stored) : { keys: {} };

export function findCredentials(givenUrl?: string): Credentials {
  const stored = read();
  const given = givenUrl || process.env.PAWL_URL || stored.current || 'http://127.0.0.1:4747';
  if (!/^https?:\/\/./i.test(given))
    throw CliError.of('BAD_URL', `The server's address must start with http:// or https://.`, EXIT.usage);
  const url = new URL(given).href.replace(/\/(graphql\/?)?$/, '');
  const key = process.env.PAWL_KEY?.trim() || stored.keys[url];
  if (key) return { url, key };
  throw CliError.of(
    'NO_KEY',
    `There is no key for ${url}. Set PAWL_KEY, or start a server with \`pawl dev\`.`,
    EXIT.connection,
  );
}

/** Makes this the server that later commands talk to. */
export function storeCredentials({ url, key }: Credentials): void {
  const stored: Stored = { current: url, keys: { ...read().keys, [url]: key } };
  mkdirSync(dirname(file()), { recursive: true, mode: 0o700 });
  writeFileSync(file(), JSON.stringify(stored, null, 2), { mode: 0o600 });
}
