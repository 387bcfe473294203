import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import type { Client } from 'graphql-ws/client';
import type { Fault, Page } from '../platform/index.js';
import { CliError, EXIT } from './cli-error.js';
import type { Credentials } from './credentials.js';

interface Answer {
  data?: Record<string, unknown> | null;
  errors?: readonly { message: string; extensions?: Record<string, unknown> }[];
}

type Variables = Record<string, unknown>;
type Filters = Record<string, [type: string, value: unknown]>;

const MIB = 2 ** 20;
const PAGE_SIZE = 200;
/** Once a second, for about as long as a server takes to restart. */
const RETRIES = 30;
export const USER_ERRORS = 'userErrors { code message field stage file line }';

/** The GraphQL API. Each operation asks for one root field, and gets that field's value. */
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

  async query<T>(query: string, variables: object = {}): Promise<T> {
    // Not fetch, which gives up on an answer after five minutes. A build may take longer.
    const { request } = await (this.url.startsWith('https:') ? import('node:https') : import('node:http'));
    const headers = { authorization: this.authorization, 'content-type': 'application/json' };
    const payload = Buffer.from(JSON.stringify({ query, variables }));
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

  /** Runs `name(input:)`, and throws its `userErrors`. The input's type is named after the mutation. */
  async mutate<T>(name: string, input: object, selection = ''): Promise<T> {
    const type = `${name.charAt(0).toUpperCase()}${name.slice(1)}Input`;
    const { userErrors, ...payload } = await this.query<{ userErrors: Fault[] }>(
      `mutation ($input: ${type}!) { ${name}(input: $input) { ${selection} ${USER_ERRORS} } }`,
      { input },
    );
    if (userErrors.length > 0) throw new CliError(userErrors);
    return payload as T;
  }

  /** The nodes of a root field that is paged, up to a limit. Each filter is its GraphQL type and its value. */
  async all<T>(field: string, selection: string, filters: Filters = {}, limit = Infinity): Promise<T[]> {
    const given = Object.entries(filters);
    const declared = given.map(([name, [type]]) => `$${name}: ${type}`).join(' ');
    const passed = given.map(([name]) => `${name}: $${name}`).join(' ');
    const query = `query ($first: Int $after: String ${declared}) {
      ${field}(first: $first after: $after ${passed}) { nodes { ${selection} } pageInfo { hasNextPage endCursor } } }`;
    const variables = Object.fromEntries(given.map(([name, [, value]]) => [name, value]));
    const nodes: T[] = [];
    for (let after: string | null = null; nodes.length < limit;) {
      const first = Math.min(limit - nodes.length, PAGE_SIZE);
      const page: Page<T> = await this.query(query, { ...variables, first, after });
      nodes.push(...page.nodes);
      if (!page.pageInfo.hasNextPage) break;
      after = page.pageInfo.endCursor;
    }
    return nodes;
  }

  /** After a lost connection it subscribes again. Variables that are a function can say where to go on from. */
  async *subscribe<T>(query: string, variables: Variables | (() => Variables)): AsyncGenerator<T> {
    for (let failures = 0; ; failures++) {
      const socket = await this.openSocket();
      try {
        const current = typeof variables === 'function' ? variables() : variables;
        for await (const answer of socket.iterate({ query, variables: current })) {
          failures = 0;
          yield valueOf(answer);
        }
        return;
      } catch (error) {
        if (Array.isArray(error)) valueOf({ errors: error });
        if (error instanceof CliError) throw error;
        // A socket does not say why it was refused, and a query does.
        await this.patiently(() => this.query('{ __typename }'));
        if (failures === 2) throw this.unreachable(`its WebSocket failed (${causeOf(error)})`);
      } finally {
        await Promise.resolve(socket.dispose()).catch(() => undefined);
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
    const [{ createClient }, { WebSocket }] = await Promise.all([import('graphql-ws/client'), import('ws')]);
    return createClient({
      url: `${this.url.replace(/^http/, 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: this.authorization },
      retryAttempts: 0,
      on: { connected: () => void (this.hasAnswered = true) },
    });
  }

  /** The refusal itself was lost with the connection. A small request tells whether it was about the key. */
  private async tooLarge(bytes: number): Promise<CliError> {
    await this.query('{ __typename }');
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
