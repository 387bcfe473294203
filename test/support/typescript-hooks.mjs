import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { URL } from 'node:url';

let folder;
export const initialize = (given) => void (folder = given);

export function resolve(specifier, context, next) {
  const ours = context.parentURL?.endsWith('.ts') && specifier.startsWith('.');
  return next(ours ? specifier.replace(/\.js$/, '.ts') : specifier, context);
}

/** Hundreds of processes load the same files, so each is compiled once in a test run. */
export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const compiled = `${folder}/compiled-${createHash('sha256').update(url).digest('hex')}`;
  if (!existsSync(compiled)) {
    const { transform } = await import('esbuild');
    const draft = compiled + randomUUID();
    writeFileSync(draft, (await transform(readFileSync(new URL(url)), { loader: 'ts' })).code);
    renameSync(draft, compiled);
  }
  return { format: 'module', source: readFileSync(compiled), shortCircuit: true };
}
