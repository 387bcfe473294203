import { templateSites, textOf, type Hydrated, type ProjectGraph } from '../../projects/index.js';
import type { Network } from '../../sandbox/index.js';
import { certificateAuthority } from './certificates.js';

const USUAL_PORTS = { 'http:': 80, 'https:': 443 };
const LOCAL_HOSTS = ['localhost', '127.0.0.1'];

const known = new WeakMap<Hydrated, Network>();

/** Opens the ports of every tool and provider, held or not, so that a request for one that is not gets a denial. */
export function networkOf(snapshot: Hydrated | null): Network {
  if (!snapshot) return networkFor([]);
  if (!known.has(snapshot)) known.set(snapshot, networkFor(addressesIn(snapshot.graph)));
  return known.get(snapshot)!;
}

function addressesIn(graph: ProjectGraph): URL[] {
  const own = [...templateSites(graph)]
    .filter(({ role }) => role === 'url')
    .map(({ template }) => textOf(template));
  const callees = [
    ...Object.values(graph.providers),
    ...Object.values(graph.tools).flatMap((tool) => (tool.type === 'http' ? [tool.http] : [])),
  ];
  const aliases = callees.flatMap((callee) => ('alias' in callee && callee.alias) || []);
  return [...own, ...aliases].flatMap((address) => URL.parse(address) ?? []);
}

function networkFor(addresses: URL[]): Network {
  const portsOf = (isLocal: boolean): number[] =>
    addresses
      .filter(({ hostname }) => LOCAL_HOSTS.includes(hostname) === isLocal)
      .map(({ port, protocol }) => Number(port) || USUAL_PORTS[protocol === 'http:' ? 'http:' : 'https:']);
  return {
    certificate: certificateAuthority().certificate,
    ports: [...new Set([...Object.values(USUAL_PORTS), ...portsOf(false)])],
    localPorts: [...new Set(portsOf(true))],
  };
}
