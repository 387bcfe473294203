import type { Command } from '@commander-js/extra-typings';
import type { Page } from '../platform/database/index.js';
import { Api } from './api.js';
import type { CliError } from './cli-error.js';
import { findCredentials } from './credentials.js';
import type { Operation, ValueOf } from './graphql.js';
import { readPages } from './pages.js';
import { printError, table, type Cell } from './terminal.js';

export type GlobalOptions = { url?: string; environment?: string; json?: true };
export type Program = Command<[], GlobalOptions>;

/** A command's result: `data` under --json, and otherwise `text`. */
export function answer({ json }: GlobalOptions, data: unknown, text: string): void {
  const shown = json ? JSON.stringify(data, null, 2) : text;
  if (shown) console.log(shown);
}

/** What a client command works with: the API, the environment, and a way to answer. */
export class Session {
  readonly environment: string | undefined;

  constructor(
    private readonly options: GlobalOptions,
    readonly api = new Api(findCredentials(options.url)),
  ) {
    this.environment = options.environment ?? (process.env.PAWL_ENVIRONMENT || undefined);
  }

  get isJson(): boolean {
    return this.options.json === true;
  }

  /** A query that declares `$environment` gets this session's. */
  query<Result, Variables>(
    query: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
  ): Promise<ValueOf<Result>> {
    return this.api.query(query, { environment: this.environment, ...variables });
  }

  /** The items of a root field that is paged by `$first` and `$after`. */
  all<Result extends Record<string, Page<unknown>>, Variables extends { first?: number | null }>(
    query: Operation<Result, Variables>,
    variables: NoInfer<Variables>,
    limit?: number,
  ): Promise<ValueOf<Result>['nodes']> {
    return readPages((range) => this.query(query, { ...variables, ...range }), limit);
  }

  answer(data: unknown, text: string): void {
    answer(this.options, data, text);
  }

  /** One piece of a result that has no end: a line of JSON under --json, and otherwise `text` as it is. */
  stream(data: unknown, text: string): void {
    process.stdout.write(this.options.json ? `${JSON.stringify(data)}\n` : text);
  }

  /** Shows a failure that the command outlives. */
  report(error: CliError): void {
    printError(error, this.isJson);
  }

  /** Answers with a list: the items under --json, and otherwise a table with a column for each reader. */
  list<T>(items: T[], columns: Record<string, (item: T) => Cell>, whenEmpty: string): void {
    const rows = items.map((item) => Object.values(columns).map((read) => read(item)));
    this.answer(items, items.length > 0 ? table(Object.keys(columns), rows) : whenEmpty);
  }

  /** What happens on the way. It goes to stderr, so that stdout holds only the result. */
  progress(text: string): void {
    process.stderr.write(text);
  }
}
