import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { parse } from 'yaml';
import { ROOT, spawnPawl } from '../support/cli.js';
import { Client, succeeded } from '../support/client.js';
import { createDatabase } from '../support/database.js';
import { folderOf } from '../support/folders.js';
import { saying } from '../support/pawl.js';
import { until } from '../support/until.js';

const read = (name: string) => readFileSync(join(ROOT, 'deploy', name), 'utf8');
const valueOf = (name: string) => `${name}-filled-in-by-the-operator`;

it("runs an agent on the Compose file's commands and settings, as plain processes", async () => {
  const offered = Object.keys(parseEnv(read('.env.example')));
  const { services } = parse(
    read('compose.yaml').replace(
      /\$\{(\w+):[^}]*\}/g,
      (_, name) => (expect(offered).toContain(name), valueOf(name)),
    ),
    { merge: true },
  );
  const ofImage = parseEnv(/^ENV (.*)$/m.exec(read('Dockerfile'))![1]!.replaceAll(' ', '\n'));
  const here = {
    DATABASE_URL: await createDatabase({ migrated: false }),
    PAWL_BLOB_STORE: folderOf(),
    PAWL_HOST: '127.0.0.1',
    PORT: '0',
    PAWL_WORKER_PORT: '0',
  };
  const start = ({ command, environment }: any) => {
    const env = { ...ofImage, ...environment, ...here, PAWL_DATA_DIR: folderOf() };
    const { child, printed } = spawnPawl(command, { env });
    return until(() => {
      if (child.exitCode !== null) throw new Error(printed.stderr);
      return /http:\/\/[\d.:]+/.exec(printed.stdout)?.[0];
    });
  };
  const urls = await Promise.all([services.server, services.worker].map(start));
  for (const url of urls) expect((await fetch(`${url}/readyz`)).status).toBe(200);

  const client = new Client(urls[0]!, valueOf('PAWL_ADMIN_KEY'));
  succeeded(await client.setFlag(true));
  expect(await (await client.deployed(saying('composed'))).run()).toMatchObject({ output: 'composed' });
  expect(await client.query('{ workers { pid } }')).toHaveLength(1);
});
