import type { Json, JsonObject } from '../../platform/index.js';
import { valueAt, type RemoteProvider } from '../../snapshots/index.js';

/** One of a vendor's APIs, and how to read its streams. */
export interface Endpoint {
  name: 'chat/completions' | 'responses' | 'embeddings' | 'messages';
  vendor: RemoteProvider['type'];
  /** Below the provider's base URL. */
  path: string;
  /** The name of its usage format in the price library. */
  flavor: string;
  /** The usage that an event of its stream reports. */
  usageIn(event: Json): Json | undefined;
}

const at =
  (...paths: string[][]) =>
  (event: Json): Json | undefined =>
    paths.map((path) => valueAt(event, path)).find(Boolean);

const ALL: Endpoint[] = [
  {
    name: 'chat/completions',
    vendor: 'openai',
    path: '/chat/completions',
    flavor: 'chat',
    usageIn: at(['usage']),
  },
  {
    name: 'responses',
    vendor: 'openai',
    path: '/responses',
    flavor: 'responses',
    usageIn: at(['response', 'usage']),
  },
  { name: 'embeddings', vendor: 'openai', path: '/embeddings', flavor: 'embeddings', usageIn: at() },
  {
    name: 'messages',
    vendor: 'anthropic',
    path: '/v1/messages',
    flavor: 'default',
    usageIn: at(['usage'], ['message', 'usage']),
  },
];

export const ENDPOINTS: ReadonlyMap<string, Endpoint> = new Map(
  ALL.map((endpoint) => [endpoint.name, endpoint]),
);

export const isStreamed = (body: JsonObject): boolean => body.stream === true;

/** Whether an event is the one that tells a client that the answer is whole. */
export function endsStream(data: string, event: Json): boolean {
  const type = valueAt(event, ['type']);
  return (
    data.startsWith('[DONE]') ||
    (typeof type === 'string' && /^(message_stop|response\.(completed|incomplete|failed))$/.test(type))
  );
}
