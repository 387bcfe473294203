import { once } from 'node:events';
import { Logger } from '@nestjs/common';
import { adminCaller } from '../access/index.js';
import { FlagFlipsService } from '../releases/index.js';
import { startServer, type Server } from './server.js';
import { loadServerSettings, type ServerSettings } from './server.settings.js';

/** Serves on `DATABASE_URL` until the process is told to stop. */
export async function serve(overrides: Partial<ServerSettings> = {}): Promise<void> {
  const server = await startServer({ ...(await loadServerSettings()), ...overrides });
  console.log(`Pawl is serving ${server.url}/graphql`);
  if (!process.env.PAWL_ADMIN_KEY)
    new Logger('Pawl').warn('PAWL_ADMIN_KEY is unset, so nobody can administer this server.');
  await serveUntilStopped(server);
}

export async function serveUntilStopped({ app }: Server): Promise<void> {
  const stopped = Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
  for (const { message } of await app.get(FlagFlipsService).problems(adminCaller('boot')))
    new Logger('Pawl').warn(message);
  await stopped;
  await app.close();
}
