import type { Type } from '@nestjs/common';
import type { Variables } from '../platform/index.js';
import type { Downloader } from './downloader.js';
import type { Sandbox } from './sandbox.js';

export interface Driver {
  /** Exports the two classes below. Every driver's are made, so they do nothing until they are used. */
  module: Type;
  sandbox: Type<Sandbox>;
  downloader: Type<Downloader>;
  entities?: Type[];
  /** Says what it found, or throws with what is missing. It needs no database. */
  check(variables: Variables): Promise<string>;
  /** The same at greater length, for `pawl doctor`. */
  trial?(variables: Variables): Promise<string>;
}
