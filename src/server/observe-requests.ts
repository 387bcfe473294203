import { SpanStatusCode, type Span } from '@opentelemetry/api';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { startSpan, type Metrics } from '../platform/index.js';

const PROBES = ['/healthz', '/readyz', '/metrics'];

/** The pattern, and never the URL, which may hold a webhook's token. */
const routeOf = (request: FastifyRequest): string => request.routeOptions.url ?? 'unknown';

/** Times each request, and gives it a span that the jobs it causes continue. */
export function observeRequests(fastify: FastifyInstance, metrics: Metrics): void {
  // Not onRequest: the context of a span does not outlast the reading of the body.
  fastify.addHook('preValidation', (request, reply, next) => {
    const route = routeOf(request);
    if (PROBES.includes(route)) return next();
    const attributes = { 'http.request.method': request.method, 'http.route': route };
    startSpan(`${request.method} ${route}`, attributes, request.headers.traceparent, (span) => {
      if (span.isRecording()) reply.raw.once('close', () => end(span, reply.statusCode));
      next();
    });
  });
  fastify.addHook('onResponse', (request, reply, next) => {
    metrics.requestSeconds.observe(
      { route: routeOf(request), status: reply.statusCode },
      reply.elapsedTime / 1000,
    );
    next();
  });
}

function end(span: Span, status: number): void {
  if (status >= 500) span.setStatus({ code: SpanStatusCode.ERROR });
  span.setAttribute('http.response.status_code', status).end();
}
