// Joins what every command loads into the CLI's entry point: Node takes longer to find 40 modules than to run them.
import { dirname, join, relative, resolve } from 'node:path';
import { build } from 'esbuild';

const main = join(import.meta.dirname, '..', 'dist', 'src', 'cli', 'main.js');

/** What an action imports later stays in its own file, and so does the error class, which both sides test for. */
const leaveOutLazyModules = {
  name: 'leave-out-lazy-modules',
  setup: (bundler) =>
    bundler.onResolve({ filter: /./ }, ({ kind, path, resolveDir }) => {
      if (kind !== 'dynamic-import' && !path.endsWith('/cli-error.js')) return undefined;
      const fromMain = path.startsWith('.')
        ? `./${relative(dirname(main), resolve(resolveDir, path))}`
        : path;
      return { path: fromMain, external: true };
    }),
};

await build({
  entryPoints: [main],
  outfile: main,
  allowOverwrite: true,
  bundle: true,
  platform: 'node',
  format: 'esm',
  banner: { js: `const require = process.getBuiltinModule;` },
  plugins: [leaveOutLazyModules],
});
