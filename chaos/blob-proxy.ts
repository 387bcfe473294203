import { request, type IncomingMessage, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';

/** Stands in front of the S3 server, and can play a store that is down or full. */
export class BlobProxy {
  state: 'well' | 'down' | 'full' = 'well';
  refused = 0;

  constructor(private readonly target: string) {}

  readonly answer = (incoming: IncomingMessage, outgoing: ServerResponse): void => {
    const { method, headers, url } = incoming;
    if (this.state === 'down') return this.refuse(outgoing, 503, 'ServiceUnavailable');
    if (this.state === 'full' && method !== 'GET') return this.refuse(outgoing, 507, 'InsufficientStorage');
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
