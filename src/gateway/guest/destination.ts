import type { IncomingMessage } from 'node:http';
import type { TLSSocket } from 'node:tls';
import { joinHeaders } from '../../platform/http/index.js';
import { breakTie, contendersFor } from '../../projects/index.js';
import { GUEST } from '../../sandbox/index.js';
import type { RefusedRequest } from '../call.js';
import { mockPathOf } from '../models/request/model-paths.js';
import type { Authority } from '../policy/authority.js';
import { meaningfulHeaders } from '../requests/headers.js';

/** `pawl` is what the guests' SDKs write. */
const OWN_HOSTS = ['pawl', new URL(GUEST.origin).host, `localhost:${new URL(GUEST.origin).port}`];
const HOST = /^([\w.-]+|\[[\da-f:.]+\])(:\d+)?$/i;

export interface ToolDestination {
  kind: 'tool';
  name: string;
  /** The address that the agent used for it, and the path below that. */
  base: string;
  below: string;
  /** Absent for `tool_url`. */
  origin?: URL;
}

/** Whom a request is for: one of the gateway's own routes, a tool, a provider, or nobody. */
export type Destination =
  | { kind: 'gateway'; route: string; below: string }
  | ToolDestination
  | { kind: 'mcp'; name: string; below: string }
  | { kind: 'provider'; providers: string[]; below: string }
  | RefusedRequest;

export function destinationOf(request: IncomingMessage, path: string, authority: Authority): Destination {
  const { host = 'pawl' } = request.headers;
  const { encrypted = false, servername } = request.socket as Partial<TLSSocket>;
  const address = `${encrypted ? 'https' : 'http'}://${host}`;
  if (!encrypted && OWN_HOSTS.includes(host)) return routeOf(address, path, authority);
  const refused = (code: string, fault: string, origin?: string): RefusedRequest => ({
    kind: 'refused',
    name: `${request.method} ${address}${path}`,
    args: {},
    headers: meaningfulHeaders(undefined, joinHeaders(request.headers)),
    code,
    fault,
    unrouted: origin === undefined ? undefined : { origin, method: request.method ?? '', path },
  });
  const origin = HOST.test(host) && path.startsWith('/') ? URL.parse(address) : null;
  if (!origin) return refused('ARGUMENTS_INVALID', 'A request has a host, and a path that starts with "/".');
  if (servername && bare(servername) !== bare(origin.hostname))
    return refused(
      'HEADER_NOT_ALLOWED',
      `The connection is to ${servername}, and the Host header says ${host}.`,
    );

  const { snapshot, agent, holder } = authority;
  const contenders = snapshot ? contendersFor(snapshot.graph, origin, path) : [];
  const providers = contenders.flatMap(({ kind, name }) => (kind === 'provider' ? [name] : []));
  const callees = breakTie(contenders, agent);
  const [callee, another] = callees;
  const place = origin.origin + path.slice(0, 200);
  const mockPath = callee ? undefined : mockPathOf(authority, origin, path);
  if (mockPath !== undefined) return { kind: 'provider', providers, below: mockPath };
  if (!callee)
    return refused(
      'NOT_GRANTED',
      `${holder} is not granted ${place}. No tool has that address.`,
      origin.origin,
    );
  if (!another) {
    const base = origin.origin + path.slice(0, path.length - callee.below.length);
    return callee.kind === 'tool'
      ? { ...callee, kind: 'tool', base, origin }
      : { kind: 'provider', providers, below: callee.below };
  }
  const names = callees.map(({ name }) => `"${name}"`).join(' and ');
  return refused(
    'ADDRESS_AMBIGUOUS',
    `${holder} holds ${names}, which share ${place}. Name one by call or tool_url.`,
  );
}

function routeOf(address: string, path: string, { snapshot }: Authority): Destination {
  const [route, rest] = firstSegmentOf(path);
  if (route !== 'tools') return { kind: 'gateway', route, below: rest };
  const [name, below] = firstSegmentOf(rest);
  return snapshot?.graph.tools[name]?.type === 'mcp'
    ? { kind: 'mcp', name, below }
    : { kind: 'tool', name, below, base: `${address}/tools/${name}` };
}

function firstSegmentOf(path: string): [first: string, rest: string] {
  const [, first = '', rest = ''] = /^\/([^/]*)(.*)$/.exec(path) ?? [];
  return [first, rest];
}

const bare = (name: string): string => name.toLowerCase().replace(/\.$/, '');
