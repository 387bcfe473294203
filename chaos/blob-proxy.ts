import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';

/** Stands in front of the S3 server, and can play a store that is down or full, or has lost its blobs. */
export class BlobProxy {
  state: 'well' | 'down' | 'full' = 'well';
  refused = 0;
  /** Once blobs have been lost: the digests of those that were spared, or put since. */
  kept?: Set<string>;

  constructor(private readonly target: string) {}

  readonly answer = (incoming: IncomingMessage, outgoing: ServerResponse): void => {
    const { method, headers, url } = incoming;
    if (this.state === 'down') return this.refuse(outgoing, 503, 'ServiceUnavailable');
    if (this.state === 'full' && method !== 'GET') return this.refuse(outgoing, 507, 'InsufficientStorage');
    const digest = /[\da-f]{64}/.exec(url ?? '')?.[0];
    if (digest && method === 'PUT') this.kept?.add(digest);
    if (digest && method === 'GET' && this.kept?.has(digest) === false)
      return this.refuse(outgoing, 404, 'NoSuchKey');
    const forwarded = request(`${this.target}${url}`, { method, headers }, (response) =>
      pipeline(response, outgoing.writeHead(response.statusCode ?? 502, response.headers), () => undefined),
    );
    pipeline(incoming, forwarded, (error) => error && outgoing.destroy());
  };

  private refuse(response: ServerResponse, status: number, code: string): void {
    this.refused++;
    response.writeHead(status, { connection: 'close' }).end(`<Error><Code>${code}</Code></Error>`);
  }
}
