import { Module, type INestApplicationContext } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { WorkerApiModule } from '../api/index.js';
import { PawlModule } from '../pawl.module.js';
import { listen, type ServerOptions } from './server.js';

@Module({ imports: [WorkerApiModule] })
class WorkerModule {}

export interface Worker {
  app: INestApplicationContext;
  /** Where it answers probes, if it was given a port. */
  url?: string;
}

/** A worker is the library without the API. */
export async function startWorker({
  host,
  port,
  logger,
  ...options
}: Omit<ServerOptions, 'port'> & { port?: number }): Promise<Worker> {
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: WorkerModule, imports: [PawlModule.forRoot({ ...options, worker: true })] },
    new FastifyAdapter({ forceCloseConnections: true }),
    { logger, abortOnError: false },
  );
  return port === undefined ? { app: await app.init() } : listen(app, port, host);
}
