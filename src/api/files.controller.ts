import { Readable } from 'node:stream';
import { Controller, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { validate as isUuid } from 'uuid';
import { DomainError } from '../platform/index.js';
import { BlobStoreError } from '../platform/storage/index.js';
import { FilesService } from '../runs/index.js';
import { credentialsOf } from './credentials.js';
import { Gate } from './gate.js';
import { toPublicError } from './public-error.js';

type Upload = FastifyRequest<{ Querystring: { name?: unknown; environment?: unknown } }>;
type Download = FastifyRequest<{ Params: { id: string; fileId: string } }>;

const STATUS: Record<string, number> = { RUN_NOT_FOUND: 404, FILE_NOT_FOUND: 404, LIMIT_EXCEEDED: 413 };
const STORE_IS_DOWN = {
  status: 503,
  code: 'STORE_UNAVAILABLE',
  message: 'The blob store failed. Try again.',
};

/** A file is streamed, whatever its type, so these routes have a Fastify scope that parses no body. */
@Controller()
export class FilesController implements OnModuleInit {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly gate: Gate,
    private readonly files: FilesService,
  ) {}

  onModuleInit(): void {
    void this.host.httpAdapter.getInstance<FastifyInstance>().register((scope, _, done) => {
      scope.removeAllContentTypeParsers();
      scope.addContentTypeParser('*', (_request, _body, parsed) => parsed(null));
      scope.setErrorHandler((error, request, reply) => refuse(error, request, reply));
      scope.post('/files', (request, reply) => this.upload(request as Upload, reply));
      scope.get('/runs/:id/files/:fileId', (request, reply) => this.download(request as Download, reply));
      done();
    });
  }

  private async upload({ headers, query, raw }: Upload, reply: FastifyReply): Promise<FastifyReply> {
    const caller = await this.gate.admit(credentialsOf(headers));
    const { name, environment } = query;
    if (typeof name !== 'string' || typeof environment === 'object')
      throw new DomainError('INVALID_INPUT', 'Name the file once, as in POST /files?name=report.pdf.');
    if (headers['content-type']?.startsWith('multipart/form-data') || headers['content-encoding'])
      throw new DomainError(
        'INVALID_INPUT',
        "Send the file's own bytes as the body, with no form and no encoding around them.",
      );
    const { id, bytes, digest } = await this.files.upload(caller, {
      name,
      environment: environment as string | undefined,
      bytes: Number(headers['content-length'] ?? 0),
      stream: raw.iterator({ destroyOnReturn: false }),
    });
    return reply.status(201).send({ id, name, bytes, digest });
  }

  /** An agent wrote it, so no browser may show it as a page of this origin. */
  private async download({ headers, params }: Download, reply: FastifyReply): Promise<FastifyReply> {
    const caller = await this.gate.admit(credentialsOf(headers));
    if (!isUuid(params.id))
      throw new DomainError('INVALID_INPUT', "Use a file's downloadPath, from Run.files.");
    const { name, bytes, stream } = await this.files.download(caller, params.id, params.fileId);
    const escaped = encodeURIComponent(name).replace(
      /['()*]/g,
      (sign) => `%${sign.charCodeAt(0).toString(16)}`,
    );
    return reply
      .headers({
        'content-type': 'application/octet-stream',
        'content-length': bytes,
        'content-disposition': `attachment; filename*=UTF-8''${escaped}`,
        'x-content-type-options': 'nosniff',
        'cache-control': 'private, no-store',
      })
      .send(Readable.from(stream, { objectMode: false }));
  }
}

function refuse(error: unknown, { raw }: FastifyRequest, reply: FastifyReply): FastifyReply {
  // A client that hangs up is no fault.
  if (raw.errored) return reply.status(400).send();
  // Many clients read no answer until they have sent everything.
  raw.resume();
  const { status, code, message } = error instanceof BlobStoreError ? STORE_IS_DOWN : toPublicError(error);
  return reply
    .status(STATUS[code] ?? status)
    .removeHeader('content-disposition')
    .type('application/json')
    .send({ errors: [{ message, extensions: { code } }] });
}
