import { createRequire } from 'node:module';
import type * as Library from 'graphile-worker';

/**
 * As it loads, the library looks for its settings in the working folder and those above it. It throws on a
 * package.json that it cannot parse, and runs any graphile-worker.config.js. Those files belong to whatever project
 * Pawl was started in, and the search has no switch, so it is shown the root folder for that moment.
 */
function load(): typeof Library {
  const cwd = process.cwd.bind(process);
  process.cwd = () => '/';
  try {
    return createRequire(import.meta.url)('graphile-worker') as typeof Library;
  } finally {
    process.cwd = cwd;
  }
}

export const { Logger: GraphileLogger, run, runMigrations } = load();
