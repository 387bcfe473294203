import { mkdirSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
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

/** The server that a command talks to, in one spelling. */
export function findUrl(givenUrl?: string): string {
  const given = givenUrl || process.env.PAWL_URL?.trim() || read().current || 'http://127.0.0.1:4747';
  if (!/^https?:\/\/./i.test(given) || !URL.canParse(given))
    throw CliError.of('BAD_URL', `Write the server's address as http://host or https://host.`, EXIT.usage);
  const { origin, pathname } = new URL(given);
  return origin + pathname.replace(/\/(graphql\/?)?$/, '');
}

export const storedKey = (url: string): string | undefined => read().keys[url];

export function findCredentials(givenUrl?: string): Credentials {
  const url = findUrl(givenUrl);
  const key = process.env.PAWL_KEY?.trim() || storedKey(url);
  if (key) return { url, key };
  throw CliError.of(
    'NO_KEY',
    `There is no key for ${url}. Run \`pawl login\`, set PAWL_KEY, or start a server with \`pawl dev\`.`,
    EXIT.connection,
  );
}

/** Makes this the server that later commands talk to. */
export function storeCredentials({ url, key }: Credentials): void {
  write({ current: url, keys: { ...read().keys, [url]: key } });
}

/** Returns whether there was a key. The server stays current, so that no command goes to another by surprise. */
export function forgetKey(url: string): boolean {
  const { current, keys } = read();
  const { [url]: forgotten, ...others } = keys;
  if (forgotten) write({ current, keys: others });
  return forgotten !== undefined;
}

const file = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'pawl', 'credentials.json');

function read(): Stored {
  try {
    return { keys: {}, ...(JSON.parse(readFileSync(file(), 'utf8').trim()) as Partial<Stored>) };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return { keys: {} };
    throw CliError.of(
      'BAD_CREDENTIALS',
      `Cannot read ${file()}. Delete it, and log in again.`,
      EXIT.connection,
    );
  }
}

function write(stored: Stored): void {
  const draft = `${file()}.${process.pid}`;
  mkdirSync(dirname(draft), { recursive: true, mode: 0o700 });
  writeFileSync(draft, JSON.stringify(stored, null, 2), { mode: 0o600 });
  renameSync(draft, file());
}
