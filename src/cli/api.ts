import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { createRequire } from 'node:module';
import type { Readable } from 'node:stream';
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from 'graphql-ws/client';
import type { WebSocket } from 'ws';
import { CliError, EXIT, type UserErrors } from './cli-error.js';
import type { Credentials } from './credentials.js';
import { graphql, textOf, type Operation, type ValueOf } from './graphql.js';

interface Answer {
  data?: Record<string, unknown> | null;
  errors?: readonly { message: string; extensions?: Record<string, unknown> }[];
}

/** What a mutation made or changed is missing only from a refusal. */
type Accepted<Payload> = {
  [Key in Exclude<keyof Payload, 'userErrors'>]: Payload[Key] extends string | null
    ? Payload[Key]
    : NonNullable<Payload[Key]>;
};

const MIB = 2 ** 20;
/** Once a second, for about as long as a server takes to restart. */
const RETRIES = 30;
const PING = graphql(`query Ping { __typename }`);

/** An `import` takes four times as long, since Node first scans each of the package's files for its exports. */
const loadWebSocket = (): typeof WebSocket => createRequire(import.meta.url)('ws') as typeof WebSocket;

/** The GraphQL API. */
export class Api {
  readonly url: string;
  private readonly authorization: string;
  private hasAnswered = false;

  constructor({ url, key }: Credentials) {
    if (/[^!-~]/.test(key))
      throw CliError.of('BAD_KEY', 'A key is one word of ASCII. Copy it again.', EXIT.connection);
    this.url = url;
    this.authorization = `Bearer ${key}`;
  }

  async query<Result, Variables>(
    query: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<ValueOf<Result>> {
    // Not fetch, which gives up on an answer after five minutes. A build may take longer.
    const { request } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const headers = { authorization: this.authorization, 'content-type': 'application/json' };
    const payload = Buffer.from(JSON.stringify({ query: textOf(query), variables }));
    let response: IncomingMessage;
    let body: Buffer;
    try {
      const sent = request(`${this.url}/graphql`, { method: 'POST', headers });
      // A server that refuses a large request answers and hangs up while the rest is still being sent.
      sent.on('error', () => undefined).end(payload);
      [response] = (await once(sent, 'response')) as [IncomingMessage];
      body = Buffer.concat(await response.toArray());
    } catch (error) {
      const wasCutOff = payload.length > MIB && (error as NodeJS.ErrnoException).syscall === 'write';
      throw wasCutOff ? await this.tooLarge(payload.length) : this.unreachable(causeOf(error));
    }
    const answer = parseAnswer(body);
    if (!answer) throw this.unreachable(`what answers there, with HTTP ${response.statusCode}, is not Pawl`);
    this.hasAnswered = true;
    return valueOf(answer);
  }

  /** Streams a file to the server, and gives its id. A refusal may come before all of it is sent. */
  async upload(path: string, content: Readable, bytes?: number): Promise<string> {
    const { request } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const headers = {
      authorization: this.authorization,
      'content-type': 'application/octet-stream',
      ...(bytes !== undefined && { 'content-length': bytes }),
    };
    const sent = request(this.url + path, { method: 'POST', headers }).on('error', () => undefined);
    content.on('error', (error) => sent.destroy(error)).pipe(sent);
    let answer: Answer & { id?: string };
    try {
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      answer = JSON.parse(Buffer.concat(await response.toArray()).toString()) as Answer;
    } catch (error) {
      throw this.unreachable(causeOf(error));
    } finally {
      sent.destroy();
    }
    return answer.id ?? valueOf(answer);
  }

  /** A file's content. The stream fails if the connection ends before all of it has come. */
  async download(path: string): Promise<Readable> {
    const { get } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const sent = get(this.url + path, { headers: { authorization: this.authorization } });
    const [response] = (await once(sent, 'response').catch((error: unknown) => {
      throw this.unreachable(causeOf(error));
    })) as [IncomingMessage];
    sent.on('error', () => undefined);
    if (response.statusCode === 200) return response;
    const answer = parseAnswer(Buffer.concat(await response.toArray()));
    if (answer?.errors) return valueOf(answer);
    throw this.unreachable(`what answers there, with HTTP ${response.statusCode}, is not Pawl`);
  }

  /** A WebSocket of its own, which is not GraphQL's. */
  async connect(path: string): Promise<WebSocket> {
    const WebSocket = loadWebSocket();
    const headers = { authorization: this.authorization };
    const socket = new WebSocket(this.url.replace(/^http/, 'ws') + path, { headers });
    const refusal = await new Promise<IncomingMessage | void>((resolve, reject) =>
      socket
        .once('open', resolve)
        .once('unexpected-response', (_, response) => resolve(response))
        .on('error', (error) => reject(this.unreachable(causeOf(error)))),
    );
    if (!refusal) return socket;
    const answer = parseAnswer(Buffer.concat(await refusal.toArray()));
    if (answer?.errors) return valueOf(answer);
    throw this.unreachable(`its WebSocket at ${path} was refused with HTTP ${refusal.statusCode}`);
  }

  /** Throws the mutation's `userErrors`. */
  async mutate<Result extends Record<string, UserErrors>, Input>(
    mutation: Operation<Result, { input: Input }>,
    input: NoInfer<Input>,
  ): Promise<Accepted<ValueOf<Result>>> {
    const { userErrors, ...payload } = await this.query(mutation, { input });
    if (userErrors.length > 0) throw new CliError(userErrors);
    return payload as Accepted<ValueOf<Result>>;
  }

  /** After a lost connection it subscribes again. The variables can say where to go on from. */
  async *subscribe<Result, Variables extends Record<string, unknown>>(
    query: Operation<Result, Variables>,
    variables: () => NoInfer<Variables>,
    signal?: AbortSignal,
  ): AsyncGenerator<ValueOf<Result>> {
    for (let failures = 0; !signal?.aborted; failures++) {
      const socket = await this.openSocket();
      const close = (): Promise<void> => Promise.resolve(socket.dispose()).catch(() => undefined);
      signal?.addEventListener('abort', () => void close());
      try {
        for await (const answer of socket.iterate({ query: textOf(query), variables: variables() })) {
          failures = 0;
          yield valueOf(answer);
        }
        return;
      } catch (error) {
        if (signal?.aborted) return;
        if (Array.isArray(error)) valueOf({ errors: error });
        if (error instanceof CliError) throw error;
        // A socket does not say why it was refused, and a query does.
        await this.patiently(() => this.query(PING, {}));
        if (failures === 2) throw this.unreachable(`its WebSocket failed (${causeOf(error)})`);
      } finally {
        await close();
      }
    }
  }

  /** Repeats a read while a server that has answered before is away. */
  async patiently<T>(read: () => Promise<T>, retries = RETRIES): Promise<T> {
    try {
      return await read();
    } catch (error) {
      if (!this.hasAnswered || retries === 0 || CliError.from(error).faults[0]?.code !== 'UNREACHABLE')
        throw error;
      await delay(1000);
      return this.patiently(read, retries - 1);
    }
  }

  private async openSocket(): Promise<Client> {
    const { createClient } = await import('graphql-ws/client');
    return createClient({
      url: `${this.url.replace(/^http/, 'ws')}/graphql`,
      webSocketImpl: loadWebSocket(),
      connectionParams: { authorization: this.authorization },
      retryAttempts: 0,
      on: { connected: () => void (this.hasAnswered = true) },
    });
  }

  /** The refusal itself was lost with the connection. A small request tells whether it was about the key. */
  private async tooLarge(bytes: number): Promise<CliError> {
    await this.query(PING, {});
    return CliError.of(
      'LIMIT_EXCEEDED',
      `The server hung up on a request of ${Math.ceil(bytes / MIB)} MiB. Send less, or raise its PAWL_MAX_REQUEST_MIB.`,
    );
  }

  private unreachable(cause: string): CliError {
    return CliError.of('UNREACHABLE', `Cannot reach ${this.url}: ${cause}.`, EXIT.connection);
  }
}

function causeOf(error: unknown): string {
  const { code, message } = error as NodeJS.ErrnoException;
  return message || `the connection closed, with ${code}`;
}

function parseAnswer(body: Buffer): Answer | null {
  try {
    const answer = JSON.parse(body.toString()) as Answer;
    return answer.data || Array.isArray(answer.errors) ? answer : null;
  } catch {
    return null;
  }
}

function valueOf<T>({ data, errors }: Answer): T {
  if (!errors) return Object.values(data ?? {})[0] as T;
  const faults = errors.map(({ message, extensions }) => ({
    code: (extensions?.code as string | undefined) ?? 'ERROR',
    message,
  }));
  throw new CliError(faults, faults[0]?.code === 'UNAUTHENTICATED' ? EXIT.connection : EXIT.refused);
}
