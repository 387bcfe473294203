import { Module, type LoggerService, type LogLevel } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { FastifyAdapter, type NestFastifyApplication } from '@nestjs/platform-fastify';
import { ApiModule, ApiSettings } from '../api/index.js';
import { PawlModule, type PawlOptions } from '../pawl.module.js';
import { Metrics, MIB, readSettings } from '../platform/index.js';
import { observeRequests } from './observe-requests.js';

export interface ServerOptions extends PawlOptions {
  host: string;
  port: number;
  logger?: LoggerService | LogLevel[] | false;
}

export interface Server {
  app: NestFastifyApplication;
  url: string;
}

@Module({ imports: [ApiModule] })
class ServerModule {}

/** The server is the library, plus the API. */
export async function startServer({
  host,
  port,
  logger = ['warn'],
  ...options
}: ServerOptions): Promise<Server> {
  const { maxRequestMib } = readSettings(ApiSettings, options.variables ?? process.env);
  const app = await NestFactory.create<NestFastifyApplication>(
    { module: ServerModule, imports: [PawlModule.forRoot(options)] },
    new FastifyAdapter({ bodyLimit: maxRequestMib * MIB, forceCloseConnections: true }),
    { logger, abortOnError: false },
  );
  observeRequests(app.getHttpAdapter().getInstance(), app.get(Metrics));
  return listen(app, port, host);
}

export async function listen(app: NestFastifyApplication, port: number, host: string): Promise<Server> {
  try {
    await app.listen(port, host);
  } catch (error) {
    await app.close();
    throw error;
  }
  return { app, url: await app.getUrl() };
}
