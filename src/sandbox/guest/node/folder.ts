// Makes the working folder what a Node project's is.
import { builtin } from './channel.js';
import { CODE } from './layout.js';

const LAYER = '/node_modules';

const { copyFileSync, existsSync, mkdirSync, readdirSync, symlinkSync } = builtin('node:fs');

/** Fills it with a copy of the code, which the run may then change. */
export function copyCode(from: string, to = CODE): void {
  for (const entry of readdirSync(from, { withFileTypes: true })) {
    const [source, target] = [`${from}/${entry.name}`, `${to}/${entry.name}`];
    if (entry.isDirectory()) {
      mkdirSync(target);
      copyCode(source, target);
    } else copyFileSync(source, target);
  }
}

/** For a script that was not compiled to find the SDK, and for a path such as `node_modules/.bin/tsc`. */
export function linkPackages(): void {
  const folder = CODE + LAYER;
  if (existsSync(folder)) return;
  mkdirSync(folder);
  symlinkSync('/pawl', `${folder}/pawl`);
  for (const name of existsSync(LAYER) ? readdirSync(LAYER) : [])
    if (name !== 'pawl') symlinkSync(`${LAYER}/${name}`, `${folder}/${name}`);
}
