import type { HttpHeaders } from '../../platform/http/index.js';
import type { JsonObject } from '../../platform/index.js';
import type { Spool } from '../tools/spool.js';

/** A body. One that is too large for memory is on disk. */
export type Content = Buffer | Spool;

/** An HTTP request, kept whole. */
export interface Message<Body extends Content = Content> {
  method: string;
  /** Below the address of its tool or provider, exactly as it was written. */
  path: string;
  /** Without the `?`. */
  query: string;
  headers: HttpHeaders;
  body: Body;
}

/** `opaque` is a body that is neither a JSON object nor a form. */
export type Encoding = 'none' | 'json' | 'form' | 'opaque';

/** A request that the agent wrote itself, with what was read out of it. It is sent as it is. */
export interface Written extends Omit<Message, 'headers'> {
  /** The values of the `{name}` parts of its operation's path. */
  parts: JsonObject;
  encoding: Encoding;
  /** Why its arguments may not be what the tool will read. It matters only where a schema or an approver reads them. */
  doubt?: string;
  /** A digest of its body, in which a multipart boundary makes no difference. */
  fingerprint: string;
}

export const targetOf = ({ path, query }: Pick<Message, 'path' | 'query'>): string =>
  query ? `${path}?${query}` : path;

/** A request to a model's API. Its body is always in memory, since all of it is checked. */
export interface ModelMessage extends Message<Buffer> {
  /** Those that have the address by which it came. Without them, `path` is below the gateway's own `/v1`. */
  providers?: string[];
}

export interface WrittenToModel extends ModelMessage {
  /** The part of the path that comes before the endpoint. */
  root: string;
}
