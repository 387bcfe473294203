import { createReadStream } from 'node:fs';
import { resolve } from 'node:path';
import { NestFactory } from '@nestjs/core';
import type * as Library from '../../../src/library.js';
import { folderOf, uploadsOf } from '../../../test/support/folders.js';
import { PAWL_ENCRYPTION_KEYS } from '../../pawl.js';
import { allPages, collect, digestOf, pluck, wholeOutline, type Way } from './way.js';

/** It has no worker, so the server runs the agents for every interface alike. */
export async function throughProviders(
  database: string,
  shared: Record<string, string>,
): Promise<Way & { close(): Promise<void> }> {
  // The built package, since its decorators need the compiler's metadata.
  const pawl = (await import(resolve('dist/src/library.js'))) as typeof Library;
  const variables = {
    ...process.env,
    ...shared,
    PAWL_ENCRYPTION_KEYS,
    PAWL_DATA_DIR: folderOf(),
    AGENT_VERSIONED_DISPATCH_ENABLED: 'true',
  };
  const module = pawl.PawlModule.forRoot({ database, variables, worker: false });
  const app = await NestFactory.createApplicationContext(module, { logger: ['error'] });
  const [runs, events, audit, files, state, rehearsals] = [
    app.get(pawl.RunsService),
    app.get(pawl.RunEventsService),
    app.get(pawl.AuditService),
    app.get(pawl.FilesService),
    app.get(pawl.StateService),
    app.get(pawl.RehearsalsService),
  ];
  const caller = pawl.adminCaller();
  const run = async (agent: string, params: object, session?: string) =>
    (await runs.dispatch(caller, { agent, params, session, wait: true })).output;
  const valuesOf = async (of: Promise<Library.Run>) => pluck(await collect(events.follow(await of)), 'value');
  const outputOf = async (of: Promise<Library.Run>) => (await collect(runs.follow(await of))).at(-1)?.output;
  return {
    run,
    stream: (agent, params) => valuesOf(runs.dispatch(caller, { agent, params })),
    values: (id) => valuesOf(runs.get(caller, id)),
    log: (id) => app.get(pawl.RunLogsService).read(caller, id),
    async journal(id) {
      const found = await runs.get(caller, id);
      return pluck(await allPages((range) => audit.entries(caller, found, range)), 'position');
    },
    async timeline(id) {
      const found = await runs.get(caller, id);
      return wholeOutline((after) => audit.outline(caller, found, after));
    },
    runOnFile: async (agent, path) =>
      run(agent, { data: (await files.upload(caller, { name: 'data', stream: createReadStream(path) })).id }),
    async download(id) {
      const [file] = (await files.list(caller, id)).nodes;
      return digestOf((await files.download(caller, id, file!.id)).stream);
    },
    keys: async (agent) => pluck(await allPages((range) => state.list(caller, { agent, ...range })), 'key'),
    clear: (agent) => state.clear(caller, { agent }),
    signal: ({ runId: id }, payload) =>
      outputOf(app.get(pawl.RunSignalsService).send(caller, { id, name: 'go', payload })),
    answer: ({ waitId: id }, answer) =>
      outputOf(app.get(pawl.QuestionsService).answer(caller, { id, answer })),
    approve: ({ waitId: id }) =>
      outputOf(app.get(pawl.DecisionsService).decide(caller, { id, decision: pawl.Decision.APPROVE })),
    deploy: (agent, folder) =>
      app.get(pawl.ReleasesService).deploy(caller, { agent, files: uploadsOf(folder.files) }),
    plan: async (folder) =>
      (await app.get(pawl.ApplyService).plan(caller, { files: uploadsOf(folder.files) })).risks.length,
    async rehearse(agent, count) {
      const rehearsal = await rehearsals.rehearse(caller, { agent, versionNumber: 1, count });
      return pluck(await rehearsals.casesOf(rehearsal), 'verdict');
    },
    promote: (agent, environment) =>
      app.get(pawl.PromotionsService).promoteFrom(caller, { agent, from: 'default', environment }),
    close: () => app.close(),
  };
}
