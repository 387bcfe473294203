import type { Socket } from 'node:net';
import { addAbortSignal, pipeline, Readable, type Transform } from 'node:stream';
import { constants, createBrotliDecompress, createUnzip } from 'node:zlib';
import { Injectable, type OnApplicationShutdown } from '@nestjs/common';
import { Agent, type buildConnector, type Dispatcher } from 'undici';
import { messageOf } from '../errors.js';
import { Lease } from '../queue/lease.js';
import { MIB } from '../text.js';
import { EgressRule } from './egress.js';
import { guardedConnector } from './guarded-connector.js';
import { HttpError } from './http-error.js';
import { HttpSettings } from './http.settings.js';
import { Proxies } from './proxy.js';
import { unlessWithdrawn } from './withdrawal.js';

/** By name, in lower case. */
export type HttpHeaders = Record<string, string>;

export interface HttpRequest {
  method: string;
  url: URL;
  /** The path and the query as they are to be written, where `url` would spell them otherwise. */
  target?: string;
  headers?: HttpHeaders;
  body?: string | Buffer | (AsyncIterable<Buffer> & { length: number });
  /** The only time limit once a connection is made. It ends the exchange with its own reason. */
  signal: AbortSignal;
  /** Keeps a request that has not left from leaving, as `UNREACHABLE`. One that has left is answered. */
  withdrawn?: AbortSignal;
  /** Asks for no compression, and leaves an answer that has some as it is, with its label. */
  undecoded?: boolean;
  /** For the answer, as it is once decompressed. */
  maxBytes: number;
}

export interface HttpResponse<Body = Buffer> {
  status: number;
  headers: HttpHeaders;
  body: Body;
}

/** A body as it arrives. It has a length if its sender gave one, and it is not being decompressed. */
export type Incoming = AsyncIterable<Buffer> & { length?: number };

/** They are of the compressed bytes, and a client that checked them against any others would fail. */
const CHECKSUM = /^(content-md5|(content-|repr-)?digest|x-goog-hash|x-amz-checksum-.*)$/;

// An answer to HEAD names its encoding and has no body, which a strict decoder takes for a cut one.
const unzip = (): Transform => createUnzip({ finishFlush: constants.Z_SYNC_FLUSH });
const DECODERS = new Map<string, () => Transform>([
  ['gzip', unzip],
  ['x-gzip', unzip],
  ['deflate', unzip],
  ['br', () => createBrotliDecompress({ finishFlush: constants.BROTLI_OPERATION_FLUSH })],
]);

/** The way out to any URL that a user chose. It keeps the egress rule, and follows no redirect. */
@Injectable()
export class HttpClient implements OnApplicationShutdown {
  private readonly agent: Agent;
  private readonly connect: buildConnector.connector;

  constructor(
    settings: HttpSettings,
    private readonly lease: Lease,
  ) {
    const rule = new EgressRule(settings.egressAllow);
    const connect = guardedConnector(rule, lease, new Proxies(settings));
    this.connect = guardedConnector(rule, lease);
    this.agent = new Agent({ connect, headersTimeout: 0, bodyTimeout: 0 });
  }

  /** Gives an answer of any status, and throws `HttpError` when there is none. */
  async send(request: HttpRequest): Promise<HttpResponse> {
    const response = await this.open(request);
    return { ...response, body: await readAll(response.body) };
  }

  /** Like `send`, with the body as it arrives. Read it, or abort the signal. */
  async open(request: HttpRequest): Promise<HttpResponse<Incoming>> {
    const { method, url, body, signal, withdrawn, undecoded } = request;
    // A worker that was frozen sends nothing until it knows which of its jobs it still has.
    if (!this.lease.isHeld) await this.lease.whenHeld(signal).catch(() => signal.throwIfAborted());
    const agent: Dispatcher = withdrawn ? this.agent.compose(unlessWithdrawn(withdrawn)) : this.agent;
    const isStream = typeof body === 'object' && !Buffer.isBuffer(body);
    const response = await agent
      .request({
        origin: url.origin,
        path: request.target ?? url.pathname + url.search,
        method,
        headers: {
          'user-agent': 'pawl',
          ...request.headers,
          // A range of compressed bytes could not be decompressed.
          'accept-encoding':
            method === 'HEAD' || request.headers?.range || undecoded ? 'identity' : 'gzip, br',
          ...(isStream && { 'content-length': `${body.length}` }),
        },
        body: isStream ? Readable.from(body, { objectMode: false }) : body,
        signal,
      })
      .catch((error: unknown) => {
        throw explain(error, request);
      });
    // An abort may come before anybody reads.
    response.body.on('error', () => undefined);
    return answerOf(response, request);
  }

  /** A bare connection under the same rule and through no proxy, for another protocol. The signal ends it. */
  dial(hostname: string, port: number, signal: AbortSignal): Promise<Socket> {
    return new Promise((resolve, reject) =>
      this.connect({ hostname, port: `${port}`, protocol: 'http:' }, (error, socket) =>
        error ? reject(error) : resolve(addAbortSignal(signal, socket)),
      ),
    );
  }

  async onApplicationShutdown(): Promise<void> {
    await this.agent.destroy();
  }
}

export async function readAll(body: AsyncIterable<Buffer>): Promise<Buffer> {
  const chunks: Buffer[] = [];
  for await (const chunk of body) chunks.push(chunk);
  return Buffer.concat(chunks);
}

export function joinHeaders(headers: Record<string, string | string[] | undefined>): HttpHeaders {
  return Object.fromEntries(
    Object.entries(headers).map(([name, value]) => [name, [value].flat().join(', ')]),
  );
}

function answerOf(response: Dispatcher.ResponseData, request: HttpRequest): HttpResponse<Incoming> {
  const { statusCode: status } = response;
  const { 'content-length': stated, ...headers } = joinHeaders(response.headers);
  // A part of something that was stored compressed cannot be decompressed by itself.
  const encoding = request.undecoded || status === 206 ? '' : (headers['content-encoding'] ?? '');
  if (encoding && encoding !== 'identity') {
    const kept = Object.entries(headers).filter(
      ([name]) => name !== 'content-encoding' && !CHECKSUM.test(name),
    );
    return { status, headers: Object.fromEntries(kept), body: decode(response.body, encoding, request) };
  }
  const isBare = request.method === 'HEAD' || status === 304;
  if (request.method === 'HEAD' && stated) headers['content-length'] = stated;
  const length = stated && !isBare ? Number(stated) : undefined;
  return { status, headers, body: Object.assign(decode(response.body, '', request, length), { length }) };
}

async function* decode(
  raw: Readable,
  encoding: string,
  request: HttpRequest,
  statedBytes = 0,
): AsyncGenerator<Buffer> {
  const checkSize = (bytes: number): void => {
    if (bytes <= request.maxBytes) return;
    const limit = `the limit of ${request.maxBytes / MIB} MiB`;
    throw new HttpError('LIMIT_EXCEEDED', `The answer from ${request.url.host} is over ${limit}.`);
  };
  try {
    checkSize(statedBytes);
    let stream = raw;
    for (const name of encoding
      .toLowerCase()
      .split(/[\s,]+/, 4)
      .reverse()) {
      if (name === '' || name === 'identity') continue;
      const decoder = DECODERS.get(name);
      if (!decoder) throw new Error('it is compressed in a way that was not asked for');
      stream = pipeline(stream, decoder(), () => undefined);
    }
    let bytes = 0;
    for await (const chunk of stream as AsyncIterable<Buffer>) {
      checkSize((bytes += chunk.length));
      yield chunk;
    }
  } catch (error) {
    raw.destroy();
    throw explain(error, request);
  }
}

function explain(error: unknown, { url, signal }: HttpRequest): unknown {
  if (signal.aborted) return signal.reason;
  if (error instanceof HttpError) return error;
  return new HttpError('CONNECTION_LOST', `No whole answer came from ${url.host}: ${messageOf(error)}.`);
}
