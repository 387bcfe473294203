import { cp, readFile, symlink, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import type { Claim } from './check.js';

interface Guard {
  file: string;
  text: string;
  replacement: string;
  /** The claim that has to fail without it. */
  protects: Claim;
  /** The faults that it takes to show that, if not all of them. */
  shownBy?: string[];
}

export const GUARDS: Record<string, Guard> = {
  approval: {
    file: 'gateway/attempt/calls.js',
    text: 'gate && !recorded?.decision',
    replacement: 'false',
    protects: 'no denied or unapproved call was sent',
    shownBy: ['kill a worker', 'kill a server'],
  },
  'no-resend': {
    file: 'gateway/attempt/calls.js',
    text: 'recorded?.sent && !recorded.facts.idempotent',
    replacement: 'false',
    protects: 'no side effect happened twice',
    shownBy: ['kill a worker', 'kill a worker and wipe its disk'],
  },
  'forward-only': {
    file: 'versions/activation.store.js',
    text: `'v.version_no > a.high_water_mark'`,
    replacement: `'true'`,
    protects: 'versions were built, and moved back only by a rollback',
  },
};

/** Copies the built program into the folder, and returns its command. The product has no switch for a guard. */
export async function copyOfPawl(folder: string, without?: Guard): Promise<string> {
  for (const path of ['dist', 'package.json']) await cp(path, join(folder, path), { recursive: true });
  await symlink(resolve('node_modules'), join(folder, 'node_modules'));
  if (without) {
    const path = join(folder, 'dist', 'src', without.file);
    const source = await readFile(path, 'utf8');
    if (!source.includes(without.text)) throw new Error(`${without.file} no longer has: ${without.text}`);
    await writeFile(path, source.replace(without.text, without.replacement));
  }
  return join(folder, 'dist', 'src', 'cli', 'main.js');
}
