import { posix } from 'node:path';
import type { ProjectFiles } from './manifests.js';

const SUFFIXES = ['', '.ts', '.tsx', '.js', '.jsx', '.json', '/index.ts', '/index.tsx', '/index.js'];
const BUILD_FOLDER = /^(dist|build|out|lib)\//;

/** The file that an import of this path means. */
export function findModule(files: ProjectFiles, stem: string): string | undefined {
  // TypeScript has an import name the file that it would emit.
  const sources = [stem.replace(/\.([cm]?)js(x?)$/, '.$1ts$2'), stem.replace(/\.js$/, '.tsx')];
  return [...[...SUFFIXES, '/index.jsx'].map((suffix) => posix.join('.', stem + suffix)), ...sources].find(
    (each) => files.has(each),
  );
}

/** The same for a path in package.json, which often names what the project's own build makes of a source file. */
export function findSource(files: ProjectFiles, built: string): string | undefined {
  const path = posix.normalize(built);
  const source = findModule(files, path.replace(BUILD_FOLDER, 'src/'));
  if (source && /\.[cm]?tsx?$/.test(source) && !path.startsWith('lib/')) return source;
  return findModule(files, path) ?? source ?? findModule(files, path.replace(BUILD_FOLDER, ''));
}
