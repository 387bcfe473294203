import { readFile } from 'node:fs/promises';
import { URL } from 'node:url';
import { transform } from 'esbuild';

export function resolve(specifier, context, next) {
  const ours = context.parentURL?.endsWith('.ts') && specifier.startsWith('.');
  return next(ours ? specifier.replace(/\.js$/, '.ts') : specifier, context);
}

export async function load(url, context, next) {
  if (!url.endsWith('.ts')) return next(url, context);
  const { code } = await transform(await readFile(new URL(url)), { loader: 'ts' });
  return { format: 'module', source: code, shortCircuit: true };
}
