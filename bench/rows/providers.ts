import { resolve } from 'node:path';
import { NestFactory } from '@nestjs/core';
import type * as Library from '../../src/library.js';
import { succeeded } from '../../test/support/client.js';
import { folderOf, uploadsOf, type Files } from '../../test/support/folders.js';
import { sendProject } from '../../test/support/project.js';
import { LOG_LINES, modules, printing, project } from '../inputs.js';
import { alternate, time } from '../measure.js';
import { PAWL_ENCRYPTION_KEYS, type Pawl } from '../pawl.js';
import { compareTimes, type Row } from '../report.js';

/** The same few actions, by either way in. Each way has one agent. */
interface Way {
  deploy(files: Files): Promise<unknown>;
  /** Gives the log. */
  run(): Promise<string>;
  plan(files: Files): Promise<unknown>;
}

interface Case {
  title: string;
  samples: number;
  /** Deployed before anything is timed. */
  code?: Files;
  measure(way: Way): Promise<number>;
}

const running = (title: string, lines: number, samples: number): Case => ({
  title,
  samples,
  code: printing(lines),
  measure: (way) =>
    time(async () => {
      if ((await way.run()).length !== lines * 100) throw new Error('The log is not whole.');
    }),
});

const sending = (title: string, action: 'deploy' | 'plan', filesOf: () => Files, samples: number): Case => ({
  title,
  samples,
  measure(way) {
    const files = filesOf();
    return time(() => way[action](files));
  },
});

const CASES = [
  running('a run that prints a line', 1, 40),
  running('a run that prints 16 MB', LOG_LINES, 3),
  sending('deploying one file', 'deploy', () => modules(1, 'py'), 20),
  sending('deploying 2,000 files', 'deploy', () => modules(2000, 'py'), 3),
  sending('planning 4 resources', 'plan', () => project(4, Math.random()), 20),
  sending('planning 1,000 resources', 'plan', () => project(1000, Math.random()), 5),
];

async function throughApi(pawl: Pawl): Promise<Way> {
  const agent = await pawl.createAgent();
  return {
    deploy: async (files) => succeeded(await agent.deploy(files)),
    run: async () => (await agent.run({}, 'logText')).logText,
    plan: async (files) => succeeded(await sendProject(pawl, 'snapshotPlan', files)),
  };
}

async function throughProviders(database: string): Promise<Way & { close(): Promise<void> }> {
  // The built package, since its decorators need the compiler's metadata.
  const pawl = (await import(resolve('dist/src/library.js'))) as typeof Library;
  const variables = {
    ...process.env,
    PAWL_ENCRYPTION_KEYS,
    PAWL_DATA_DIR: folderOf(),
    AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
  };
  const module = pawl.PawlModule.forRoot({ database, variables });
  const app = await NestFactory.createApplicationContext(module, { logger: ['error'] });
  const [releases, runs, logs, applies] = [
    app.get(pawl.ReleasesService),
    app.get(pawl.RunsService),
    app.get(pawl.RunLogsService),
    app.get(pawl.ApplyService),
  ];
  const caller = pawl.adminCaller();
  const { name } = await app
    .get(pawl.AgentsService)
    .create(caller, { name: 'a', runtime: pawl.Runtime.PYTHON });
  return {
    deploy: (files) => releases.deploy(caller, { agent: name, files: uploadsOf(files) }),
    run: async () => logs.read(caller, (await runs.dispatch(caller, { agent: name, wait: true })).id),
    plan: (files) => applies.plan(caller, { files: uploadsOf(files) }),
    close: () => app.close(),
  };
}

export const providersRow: Row = {
  name: 'providers',
  onRequest: true,
  measure: ({ createDatabase, scaled, withOwnPawl }) =>
    withOwnPawl({}, async (pawl) => {
      const [providers, api] = [await throughProviders(await createDatabase()), await throughApi(pawl)];
      const results = [];
      try {
        for (const { title, samples, code, measure } of CASES) {
          if (code) await Promise.all([providers.deploy(code), api.deploy(code)]);
          const sides = [() => measure(providers), () => measure(api)] as const;
          await alternate(Math.ceil(samples / 4), ...sides);
          const times = await alternate(scaled(samples), ...sides);
          results.push(compareTimes(`Injected providers against the API: ${title}`, times, { within: 1.1 }));
        }
      } finally {
        await providers.close();
      }
      return results;
    }),
};
