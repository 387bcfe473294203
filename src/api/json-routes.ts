import type { FastifyInstance, FastifyReply } from 'fastify';
import { decodeText, DomainError, messageOf, MIB } from '../platform/index.js';
import type { ApiSettings } from './api.settings.js';
import { limitStructure } from './dense-json.js';
import { toPublicError } from './public-error.js';

/** Any other refusal by a service is a 400. */
const STATUS: Record<string, number> = {
  AGENT_NOT_FOUND: 404,
  WORKFLOW_NOT_FOUND: 404,
  RUN_NOT_FOUND: 404,
  IDEMPOTENCY_CONFLICT: 409,
  QUEUE_FULL: 429,
};

/** Sets up a Fastify scope whose bodies are JSON, whatever they are called: `curl -d` calls everything a form. */
export function takeJson(scope: FastifyInstance, { maxRequestMib }: ApiSettings): void {
  scope.removeAllContentTypeParsers();
  scope.addHook('preParsing', async ({ method }, _, body) =>
    method === 'POST' ? limitStructure(body, (maxRequestMib * MIB) / 16) : body,
  );
  scope.addContentTypeParser('*', { parseAs: 'buffer' }, async (_: unknown, body: Buffer) => readJson(body));
  scope.addHook('onRequest', async (_, reply) => void reply.header('cache-control', 'no-store'));
  scope.setErrorHandler((error, _, reply) => refuse(error, reply));
}

/** Fires when the client has gone, so that nothing keeps waiting on its behalf. */
export function whenGone({ raw }: FastifyReply): AbortSignal {
  if (raw.destroyed) return AbortSignal.abort();
  const connection = new AbortController();
  raw.once('close', () => raw.writableFinished || connection.abort());
  return connection.signal;
}

function readJson(body: Buffer): unknown {
  const text = decodeText(body, 'The body');
  try {
    return text.trim() === '' ? undefined : JSON.parse(text);
  } catch (error) {
    throw new DomainError('BAD_BODY', `The body is not JSON: ${messageOf(error)}`);
  }
}

function refuse(error: unknown, reply: FastifyReply): FastifyReply {
  const { status, ...fault } = toPublicError(error);
  const faults = error instanceof DomainError ? error.faults : [fault];
  const errors = faults.map(({ message, ...extensions }) => ({ message, extensions }));
  return reply.status(STATUS[fault.code] ?? status).send({ errors });
}
