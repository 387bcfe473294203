import { Controller, Get, Headers, Inject, Optional, Res } from '@nestjs/common';
import type { FastifyReply } from 'fastify';
import { Registry } from 'prom-client';
import { MetricsService, ReadinessService } from '../operations/index.js';
import { bearerOf } from './credentials.js';

/** Provided, as true, in a process that serves no API. */
export const ONLY_WORKS = Symbol('ONLY_WORKS');

/** What an orchestrator and a scraper ask of each server and worker. */
@Controller()
export class ProbesController {
  constructor(
    private readonly readiness: ReadinessService,
    private readonly metrics: MetricsService,
    @Optional() @Inject(ONLY_WORKS) private readonly onlyWorks = false,
  ) {}

  @Get('readyz')
  async ready(@Res() reply: FastifyReply): Promise<void> {
    const readiness = await this.readiness.check({ onlyWorks: this.onlyWorks });
    await reply.status(readiness.ready ? 200 : 503).send(readiness);
  }

  @Get('metrics')
  async scrape(@Headers('authorization') authorization: unknown, @Res() reply: FastifyReply): Promise<void> {
    const text = await this.metrics.scrape(bearerOf(authorization));
    await reply.type(Registry.PROMETHEUS_CONTENT_TYPE).send(text);
  }
}
