import type { IncomingMessage, ServerResponse } from 'node:http';
import { finished, pipeline } from 'node:stream/promises';
import { BlobLostError, BlobStoreError } from '../../platform/storage/index.js';
import type { AttemptState } from '../attempt/attempt-state.js';
import { Stopped } from '../attempt/lifetime.js';
import { argumentsOf, callError, parseJson, type Answer, type CallRequest } from '../call.js';
import { reply } from './replies.js';

const FILES_PATH = '/files/';

export type FileSource = Pick<AttemptState, 'run' | 'lifetime' | 'guard'> & {
  services: Pick<AttemptState['services'], 'files'>;
};

/** Streams files into a sandbox and out of it. Neither is ever held in memory. */
export class GuestFiles {
  constructor(private readonly state: FileSource) {}

  /** `GET /files/<id>` gives one of the run's files. A POST is `attach`, with its arguments as hexadecimal JSON. */
  async serve(response: ServerResponse, make: (request: CallRequest) => Promise<Answer>): Promise<void> {
    const { req: request } = response;
    const given = request.url?.slice(FILES_PATH.length) ?? '';
    if (request.method === 'GET') return this.send(given, response);
    const args = argumentsOf(parseJson(Buffer.from(given, 'hex').toString()));
    const content = { bytes: Number(request.headers['content-length'] ?? 0), stream: contentOf(request) };
    // The guest reads no answer until it has sent all of a file, even one that is refused or known already.
    const drain = (): Promise<void> => finished(request.resume()).catch(() => undefined);
    reply(response, await make({ kind: 'member', member: 'attach', ...args, content }).finally(drain));
  }

  /** A file never changes, so this is no call, and the journal does not hear of it. */
  private async send(id: string, response: ServerResponse): Promise<void> {
    const { run, services, lifetime } = this.state;
    const file = await this.state.guard(() => services.files.find(run.id, id));
    if (!file) throw callError('FILE_NOT_FOUND', 'The run has no file with this id.');
    await pipeline(
      services.files.read(file),
      response.writeHead(200, { 'content-length': file.bytes }),
    ).catch((error: unknown) => {
      if (error instanceof BlobStoreError) lifetime.crash(error);
      if (error instanceof BlobLostError)
        lifetime.fail('PLATFORM_ERROR', `The file "${file.name}" is lost. ${error.message}`);
    });
  }
}

/** An upload that the guest breaks off is no call, and no fault of Pawl's. */
async function* contentOf(request: IncomingMessage): AsyncGenerator<Buffer> {
  try {
    yield* request.iterator({ destroyOnReturn: false });
  } catch {
    throw new Stopped('The guest did not send all of the file.');
  }
}
