// Runs npm, which is this sandbox's only package.
import { chmodSync, existsSync, mkdirSync, readFileSync, symlinkSync } from 'node:fs';
import { basename, join } from 'node:path';

const CLI = '/node_modules/npm/bin/npm-cli.js';
const LAYER = '/work/node_modules';

interface Manifest {
  bin?: string | Record<string, unknown> | null;
  dependencies?: object;
  packages?: object;
}

const read = (path: string): Manifest =>
  existsSync(path) ? (JSON.parse(readFileSync(path, 'utf8').replace(/^\uFEFF/, '')) as Manifest) : {};

/** npm would go by the lock, which names no commands. Of two with one name, that of a direct dependency wins. */
function linkCommands(): void {
  const direct = Object.keys(read('/work/package.json').dependencies ?? {});
  const placed = Object.keys(read('/work/package-lock.json').packages ?? {});
  const outermost = placed.flatMap((path) => /^node_modules\/((?:@[^/]+\/)?[^/]+)$/.exec(path)?.[1] ?? []);
  for (const name of new Set([...direct, ...outermost])) {
    const { bin } = read(join(LAYER, name, 'package.json'));
    for (const [command, file] of Object.entries(typeof bin === 'string' ? { [name]: bin } : (bin ?? {}))) {
      const [link, target] = [join(LAYER, '.bin', basename(command)), join(name, join('/', String(file)))];
      mkdirSync(join(LAYER, '.bin'), { recursive: true });
      if (existsSync(link) || !existsSync(join(LAYER, target))) continue;
      chmodSync(join(LAYER, target), 0o755);
      symlinkSync(`../${target}`, link);
    }
  }
}

if (process.argv[2] === 'ci') process.on('exit', (code) => code === 0 && linkCommands());
await import(CLI);
