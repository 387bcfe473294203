import { once } from 'node:events';
import { Logger, type INestApplicationContext, type LoggerService, type LogLevel } from '@nestjs/common';
import { adminCaller } from '../access/index.js';
import { JsonLogger } from '../platform/index.js';
import { FlagFlipsService } from '../releases/index.js';
import { startServer } from './server.js';
import { loadServerSettings, type ServerSettings } from './server.settings.js';
import { TextLogger } from './text-logger.js';
import { startWorker } from './worker.js';

const logger = new Logger('Pawl');

/** Serves on `DATABASE_URL` until the process is told to stop. */
export function serve(overrides: Partial<ServerSettings> = {}): Promise<void> {
  return asDaemon(overrides, async (settings, announce) => {
    const server = await startServer(settings);
    announce(`Pawl is serving ${server.url}/graphql`);
    if (!process.env.PAWL_ADMIN_KEY)
      logger.warn('PAWL_ADMIN_KEY is unset, so nobody can administer this server.');
    return server;
  });
}

/** Builds and runs agents from `DATABASE_URL` until the process is told to stop. */
export function work(overrides: Partial<ServerSettings> = {}): Promise<void> {
  return asDaemon(overrides, async (settings, announce) => {
    const worker = await startWorker({ ...settings, port: overrides.port ?? settings.workerPort });
    announce(worker.url ? `Pawl is working. Its probes are on ${worker.url}` : 'Pawl is working.');
    return worker;
  });
}

interface Started {
  app: INestApplicationContext;
}

/** Returns at the first SIGINT or SIGTERM, for the caller to drain. A second one finds no listener, and so ends the process at once. */
export async function serveUntilStopped({ app }: Started): Promise<void> {
  const stopped = whenToldToStop();
  const problems = await app.get(FlagFlipsService).problems(adminCaller('boot'));
  for (const { message } of problems) logger.warn(message);
  await stopped;
}

async function whenToldToStop(): Promise<void> {
  const told = new AbortController();
  await Promise.race(['SIGINT', 'SIGTERM'].map((name) => once(process, name, { signal: told.signal })));
  told.abort();
}

async function asDaemon(
  overrides: Partial<ServerSettings>,
  start: (
    settings: ServerSettings & { logger: LoggerService },
    announce: (text: string) => void,
  ) => Promise<Started>,
): Promise<void> {
  const settings = { ...(await loadServerSettings()), ...overrides };
  const { logFormat, logLevel, traceEndpoint, otlpEndpoint } = settings;
  const flushTraces =
    (traceEndpoint ?? otlpEndpoint) ? (await import('./trace-export.js')).exportTraces() : null;
  const isJson = logFormat === 'json';
  // Node would print its warnings as plain text, between the lines of JSON.
  if (isJson) process.removeAllListeners('warning').on('warning', ({ message }) => logger.warn(message));
  const levels: LogLevel[] = [logLevel === 'info' ? 'log' : logLevel];
  const announce = (text: string): void =>
    isJson ? new JsonLogger(['log']).log(text, 'Pawl') : console.log(text);
  const started = await start(
    { ...settings, logger: isJson ? new JsonLogger(levels) : new TextLogger({ logLevels: levels }) },
    announce,
  );
  await serveUntilStopped(started)
    .finally(() => started.app.close())
    .finally(flushTraces);
}
