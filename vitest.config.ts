import { defineConfig } from 'vitest/config';

/** Nest keeps GraphQL types in the process, so a host application needs one in which no API has been served. */
const EMBEDDING = 'test/embedding/*.spec.ts';

const suite = (name: string, include: string[], more: object = {}) => ({
  extends: true as const,
  test: { name, include, ...more },
});

export default defineConfig({
  // Vite would take the package's ES modules, and Nest has its CommonJS.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    globals: true,
    globalSetup: 'test/support/global-setup.ts',
    setupFiles: 'test/support/setup.ts',
    // Loading the server takes seconds, so a worker does it once for all of its files.
    isolate: false,
    // Tests spend much of their time waiting for other processes.
    maxWorkers: 3,
    testTimeout: 120_000,
    hookTimeout: 120_000,
    sequence: { hooks: 'list' },
    projects: [
      suite('main', ['{src,test}/**/*.spec.ts'], { exclude: [EMBEDDING] }),
      suite('main-embedding', [EMBEDDING], { isolate: true }),
      suite('frameworks', ['test/**/*.frameworks.ts'], {
        maxWorkers: 1,
        testTimeout: 600_000,
        hookTimeout: 600_000,
      }),
      suite('installed', ['test/**/*.installed.ts']),
      suite('fixture', ['test/released/write-fixture.ts']),
    ],
  },
});
