export const SSL_MODES = ['verify-full', 'require', 'disable'] as const;

export interface DatabaseAddress {
  host: string;
  port: number;
  user: string;
  database: string;
  sslMode: (typeof SSL_MODES)[number];
}

const SHAPE = 'Write postgres://user@host:5432/database, and give the password as "password: env:NAME".';

/** Where a tool's URL leads, or what is wrong with it. No part of it comes from the server's own settings. */
export function readDatabaseUrl(text: string): DatabaseAddress | { problem: string } {
  const url = /^postgres(ql)?:\/\/[^\s#]+$/.test(text) && !text.includes('env:') ? URL.parse(text) : null;
  if (!url?.username || url.password || url.hostname.includes('%') || !/^\/[^/]+$/.test(url.pathname))
    return { problem: SHAPE };
  const sslMode = SSL_MODES.find((mode) => (url.search || '?sslmode=verify-full') === `?sslmode=${mode}`);
  if (!sslMode) return { problem: `Its query may hold only sslmode, as one of: ${SSL_MODES.join(', ')}.` };
  try {
    return {
      host: url.hostname.replace(/^\[|]$/g, ''),
      port: Number(url.port || 5432),
      user: decodeURIComponent(url.username),
      database: decodeURIComponent(url.pathname.slice(1)),
      sslMode,
    };
  } catch {
    return { problem: 'Write a "%" in it as %25.' };
  }
}
