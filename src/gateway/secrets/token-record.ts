// The tokens that Pawl has obtained are kept among the environment's secrets, under names that no user can spell.
// So they are encrypted, moved to a new key and read for masking along with those.

import { TOKENS_PREFIX } from '../../access/index.js';
import { secretNamesIn, type Tool } from '../../projects/index.js';

/** The one before the newest may still be valid, and so it is still masked. */
const KEPT_FOR_A_PURPOSE = 2;
const KEPT_IN_ALL = 32;

export interface Token {
  /** A digest of all that it was asked for with, so that a changed secret or setting never meets an old token. */
  purpose: string;
  value: string;
  /** Of an access token. */
  renewAtMs?: number;
}

export interface TokenRecord {
  /** The newest first. */
  tokens: Token[];
  /** Who is asking for a token just now, and until when the others wait for it, by the database's clock. */
  renewal?: { id: string; untilMs: number };
}

/** Tools that share a refresh token share a record, since each use of that token may replace it. */
export function recordNameOf(name: string, tool: Tool): string | undefined {
  const auth = tool.type === 'http' ? tool.http.auth : undefined;
  if (auth?.type !== 'oauth2' && auth?.type !== 'githubApp') return undefined;
  const [secret] = auth.type === 'oauth2' ? secretNamesIn(auth.refreshToken ?? '') : [];
  return TOKENS_PREFIX + (secret ?? `tool.${name}`);
}

export function readRecord(stored: string | Error | undefined): TokenRecord {
  return typeof stored === 'string' ? (JSON.parse(stored) as TokenRecord) : { tokens: [] };
}

export function newestFor({ tokens }: TokenRecord, purpose: string): Token | undefined {
  return tokens.find((token) => token.purpose === purpose);
}

export function withToken(record: TokenRecord, token: Token): TokenRecord {
  const others = record.tokens.filter(({ purpose }) => purpose !== token.purpose);
  const earlier = record.tokens.filter(
    ({ purpose, value }) => purpose === token.purpose && value !== token.value,
  );
  return {
    ...record,
    tokens: [...[token, ...earlier].slice(0, KEPT_FOR_A_PURPOSE), ...others].slice(0, KEPT_IN_ALL),
  };
}
