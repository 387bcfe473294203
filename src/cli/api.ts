import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import type { Fault, Page } from '../platform/index.js';
import { CliError, EXIT } from './cli-error.js';
import type { Credentials } from './credentials.js';

interface Answer {
  data?: Record<string, unknown> | null;
  errors?: readonly { message: string; extensions?: Record<string, unknown> }[];
}

type Filters = Record<string, [type: string, value: unknown]>;

const PAGE_SIZE = 200;
export const USER_ERRORS = 'userErrors { code message field stage file line }';

/** The GraphQL API. Each operation asks for one root field, and gets that field's value. */
export class Api {
  constructor(private readonly credentials: Credentials) {}

  async query<T>(query: string, variables: object = {}): Promise<T> {
    const { url, key } = this.credentials;
    // Not fetch, which gives up on an answer after five minutes. A build may take longer.
    const { request } = await (url.startsWith('https:') ? import('node:https') : import('node:http'));
    const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
    let answer: Answer;
    try {
      const sent = request(`${url}/graphql`, { method: 'POST', headers }).end(
        JSON.stringify({ query, variables }),
      );
      const [response] = (await once(sent, 'response')) as [IncomingMessage];
      answer = JSON.parse(Buffer.concat(await response.toArray()).toString()) as Answer;
    } catch (error) {
      throw this.unreachable(error);
    }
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

  async *subscribe<T>(query: string, variables: Record<string, unknown>): AsyncGenerator<T> {
    const [{ createClient }, { WebSocket }] = await Promise.all([import('graphql-ws/client'), import('ws')]);
    const client = createClient({
      url: `${this.credentials.url.replace(/^http/, 'ws')}/graphql`,
      webSocketImpl: WebSocket,
      connectionParams: { authorization: `Bearer ${this.credentials.key}` },
      retryAttempts: 0,
    });
    try {
      for await (const answer of client.iterate({ query, variables })) yield valueOf(answer);
    } catch (error) {
      if (Array.isArray(error)) valueOf({ errors: error });
      throw error instanceof CliError ? error : this.unreachable(error);
    } finally {
      await Promise.resolve(client.dispose()).catch(() => undefined);
    }
  }

  private unreachable(error: unknown): CliError {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause =
      error instanceof SyntaxError
        ? 'what answers there is not Pawl'
        : message || `the connection closed, with ${code}`;
    return CliError.of('UNREACHABLE', `Cannot reach ${this.credentials.url}: ${cause}.`, EXIT.connection);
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
