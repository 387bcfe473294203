import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';

const JUST_PUT_MS = 3000;

/** Stands in front of the S3 server, and can play a store that is down or full, or has lost its blobs. */
export class BlobProxy {
  state: 'well' | 'down' | 'full' = 'well';
  refused = 0;
  private readonly putAt = new Map<string, number>();
  private readonly lost = new Set<string>();

  constructor(private readonly target: string) {}

  /** A blob that was only just put is spared too, since the row that names it may not be there yet. */
  loseAllBut(spared: string[]): void {
    for (const [digest, at] of this.putAt)
      if (!spared.includes(digest) && at < Date.now() - JUST_PUT_MS) this.lost.add(digest);
  }

  readonly answer = (incoming: IncomingMessage, outgoing: ServerResponse): void => {
    const { method, headers, url } = incoming;
    if (this.state === 'down') return this.refuse(outgoing, 503, 'ServiceUnavailable');
    if (this.state === 'full' && method !== 'GET') return this.refuse(outgoing, 507, 'InsufficientStorage');
    const digest = /[\da-f]{64}/.exec(url ?? '')?.[0];
    if (digest && method === 'PUT') {
      this.putAt.set(digest, Date.now());
      this.lost.delete(digest);
    }
    if (digest && method === 'GET' && this.lost.has(digest)) return this.refuse(outgoing, 404, 'NoSuchKey');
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
