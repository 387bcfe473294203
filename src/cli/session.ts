import type { Command } from '@commander-js/extra-typings';
import { Api } from './api.js';
import { findCredentials } from './credentials.js';

export type GlobalOptions = { url?: string; environment?: string; json?: true };
export type Program = Command<[], GlobalOptions>;

/** What a client command works with: the API, the environment, and a way to answer. */
export class Session {
  readonly environment: string | undefined;

  constructor(
    private readonly options: GlobalOptions,
    readonly api = new Api(findCredentials(options.url)),
  ) {
    this.environment = options.environment ?? (process.env.PAWL_ENVIRONMENT || undefined);
  }

  /** The command's result: `data` under --json, and otherwise `text`. */
  answer(data: unknown, text: string): void {
    const shown = this.options.json ? JSON.stringify(data, null, 2) : text;
    if (shown) console.log(shown);
  }

  /** What happens on the way. It goes to stderr, so that stdout holds only the result. */
  progress(text: string): void {
    process.stderr.write(text);
  }
}
