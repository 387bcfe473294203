import type { Json, JsonObject } from '../../platform/index.js';
import { valueAt, type RemoteProvider } from '../../projects/index.js';

/** One of a vendor's APIs, and how to read its streams. */
export interface Endpoint {
  name: 'chat/completions' | 'responses' | 'embeddings' | 'messages';
  vendor: RemoteProvider['type'];
  /** Below the provider's base URL. */
  path: string;
  /** The name of its usage format in the price library. */
  flavor: string;
  /** The member in which some events of its stream hold the answer so far, with its usage. */
  envelope?: string;
}

const ALL: Endpoint[] = [
  {
    name: 'chat/completions',
    vendor: 'openai',
    path: '/chat/completions',
    flavor: 'chat',
  },
  {
    name: 'responses',
    vendor: 'openai',
    path: '/responses',
    flavor: 'responses',
    envelope: 'response',
  },
  { name: 'embeddings', vendor: 'openai', path: '/embeddings', flavor: 'embeddings' },
  {
    name: 'messages',
    vendor: 'anthropic',
    path: '/v1/messages',
    flavor: 'default',
    envelope: 'message',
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
