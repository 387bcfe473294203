import { Injectable, Module, type Type } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import * as pawl from '../../src/index.js';
import { createDatabase } from '../support/database.js';
import { folderOf, uploadsOf } from '../support/folders.js';
import { saying } from '../support/pawl.js';

const SERVICES = Object.entries(pawl).filter(([name]) => name.endsWith('Service')) as [string, any][];

@Injectable()
class Host {
  constructor(
    readonly agents: pawl.AgentsService,
    readonly releases: pawl.ReleasesService,
    readonly runs: pawl.RunsService,
  ) {}
}

async function embed(options: Partial<pawl.PawlOptions>, others: Type[] = []) {
  const variables = { PAWL_DATA_DIR: folderOf(), AGENT_VERSIONED_DISPATCH_ENABLED: 'true' };
  const database = await createDatabase();
  const everyService = {
    provide: 'services',
    inject: SERVICES.map(([, service]) => service),
    useFactory: (...services: object[]) => services.map(({ constructor }) => constructor.name),
  };

  @Module({
    imports: [pawl.PawlModule.forRoot({ database, variables, ...options }), ...others],
    providers: [Host, everyService],
  })
  class HostModule {}

  return NestFactory.createApplicationContext(HostModule, { logger: false, abortOnError: false });
}

it('lets a host inject every service that the package exports', async () => {
  const app = await embed({ worker: false });
  await app.close();
  expect(app.get('services')).toEqual(SERVICES.map(([name]) => name));
});

it("runs agents in the host's sandbox, which may wrap the standard one", async () => {
  const started: unknown[] = [];
  const app = await embed({
    sandbox: (standard) => ({
      identify: (runtime) => standard.identify(runtime),
      prepare: async (spec) => {
        const prepared = await standard.prepare(spec);
        return {
          start: (launch) => (started.push(launch.params), prepared.start(launch)),
          discard: () => prepared.discard(),
        };
      },
    }),
  });
  try {
    const { agents, releases, runs } = app.get(Host);
    const caller = pawl.adminCaller();
    await agents.create(caller, { name: 'a', runtime: pawl.Runtime.PYTHON });
    await releases.deploy(caller, { agent: 'a', files: uploadsOf(saying('inside')) });
    const run = await runs.dispatch(caller, { agent: 'a', params: { mark: 1 }, wait: true });
    expect(run.output).toBe('inside');
    expect(started).toContainEqual({ mark: 1 });
  } finally {
    await app.close();
  }
});

it('takes only an explicit admin for the admin', async () => {
  const app = await embed({ worker: false });
  try {
    const every = Object.values(pawl.Scope);
    const makeKey = (caller: any) =>
      app
        .get(pawl.ApiKeysService)
        .create(caller, { environment: 'default', name: 'k', scopes: [pawl.Scope.APPLY] });
    for (const environment of [null, undefined]) {
      for (const scopes of [[pawl.Scope.READ], every]) {
        const caller: any = { environment, scopes, actor: 'reader' };
        await expect(makeKey(caller)).rejects.toThrow('use adminCaller()');
        await expect(app.get(pawl.RunsService).list(caller)).rejects.toThrow('use adminCaller()');
        await expect(app.get(pawl.EnvironmentsService).list(caller)).rejects.toThrow('use adminCaller()');
      }
    }
    for (const narrowed of [{ scopes: [pawl.Scope.READ] }, { environment: 'default' }])
      await expect(makeKey({ ...pawl.adminCaller(), ...narrowed })).rejects.toThrow('needs the admin key');
    expect((await makeKey(pawl.adminCaller())).apiKey.scopes).toEqual(['APPLY']);
  } finally {
    await app.close();
  }
});

it('names the option when the database is missing', async () => {
  await expect(embed({ database: undefined })).rejects.toThrow('PawlModule needs `database`');
});

it('starts one worker, however many modules import it', async () => {
  @Module({ imports: [pawl.PawlModule], providers: [Host] })
  class FeatureModule {}

  const app = await embed({}, [FeatureModule]);
  try {
    expect(await app.get(pawl.FleetService).workers(pawl.adminCaller())).toHaveLength(1);
  } finally {
    await app.close();
  }
});
