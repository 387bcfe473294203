import { matchesHost } from '../../platform/pure.js';
import { parseGrant } from './grants.js';
import type { AgentSpec, ProjectGraph, Template } from './graph.js';
import { modelsOf, VENDOR_URLS } from './models.js';
import { fillSecrets } from './templates.js';

/** Stands for a secret in an address, where the agent may write anything. */
export const ANY_SECRET = '-pawl-secret-';

/** A tool or a provider that a request may be meant for. */
export interface Callee {
  kind: 'tool' | 'provider';
  name: string;
  /** The request's path below the callee's address, as it was written. */
  below: string;
}

/** Below every address that is written out. */
const RANK = { hostPattern: -1, vendor: -2 };

export const addressOf = (template: Template): URL => new URL(fillSecrets(template, () => ANY_SECRET));

const originOf = ({ protocol, hostname, port }: URL): string =>
  `${protocol}//${hostname.replace(/\.$/, '')}:${port}`;
const segmentsOf = ({ pathname }: URL): string[] => pathname.replace(/\/$/, '').split('/');

/** What is left of a path once the address's own is taken off. Null when it lies elsewhere. */
export function pathBelow(address: URL, origin: URL, path: string): string | null {
  if (originOf(address) !== originOf(origin)) return null;
  const [own, given] = [segmentsOf(address), path.split('/')];
  if (!own.every((segment, index) => fitsSegment(segment, given[index]))) return null;
  return ['', ...given.slice(own.length)].join('/');
}

function fitsSegment(own: string, given?: string): boolean {
  if (given === undefined) return false;
  const [head = '', ...rest] = unescape(own).split(ANY_SECRET);
  const text = unescape(given);
  return rest.length === 0 ? text === head : text.startsWith(head) && text.endsWith(rest.at(-1) ?? '');
}

type Listed = Omit<Callee, 'below'> & { rank: number };

/** Where everything of a graph is reached: at URLs, which are listed by origin, and web tools at their hosts. */
export interface AddressBook {
  urls: Map<string, (Listed & { address: URL })[]>;
  hosts: (Listed & { host: string })[];
}

const books = new WeakMap<ProjectGraph, AddressBook>();

export function addressBookOf(graph: ProjectGraph): AddressBook {
  const known = books.get(graph);
  if (known) return known;
  const book: AddressBook = { urls: new Map(), hosts: [] };
  const enter = (kind: Callee['kind'], name: string, url?: Template, rank?: number): void => {
    if (url === undefined) return;
    const address = addressOf(url);
    const entry = { kind, name, address, rank: rank ?? segmentsOf(address).length - 1 };
    if (!book.urls.get(originOf(address))?.push(entry)) book.urls.set(originOf(address), [entry]);
  };
  for (const [name, tool] of Object.entries(graph.tools)) {
    if (tool.type === 'http')
      for (const url of [tool.http.baseUrl, tool.http.alias]) enter('tool', name, url);
    for (const host of tool.type === 'web' ? tool.web.hosts : [])
      book.hosts.push({ kind: 'tool', name, host, rank: host.includes('*') ? RANK.hostPattern : 0 });
  }
  for (const [name, provider] of Object.entries(graph.providers)) {
    if (provider.type === 'mock') continue;
    for (const url of [provider.baseUrl, provider.alias]) enter('provider', name, url);
    // Azure has no address that all share, and OpenAI's own client speaks its `v1` API.
    enter('provider', name, VENDOR_URLS[provider.type === 'azure' ? 'openai' : provider.type], RANK.vendor);
  }
  books.set(graph, book);
  return book;
}

/** Those whose address fits best, whoever asks: so taking a grant away never sends a request to a laxer tool. */
export function contendersFor(graph: ProjectGraph, origin: URL, path: string): Callee[] {
  const { urls, hosts } = addressBookOf(graph);
  const fitting = [
    ...(urls.get(originOf(origin)) ?? []).flatMap((entry) => {
      const below = pathBelow(entry.address, origin, path);
      return below === null ? [] : [{ ...entry, below }];
    }),
    ...hosts
      .filter(({ host }) => matchesHost(host, origin.hostname))
      .map((entry) => ({ ...entry, below: path })),
  ];
  const best = Math.max(...fitting.map(({ rank }) => rank));
  const winners = fitting.filter(({ rank }) => rank === best);
  return [...new Map(winners.map(({ kind, name, below }) => [kind + name, { kind, name, below }])).values()];
}

export function holds(agent: AgentSpec | null, { kind, name }: Callee): boolean {
  if (!agent) return false;
  return kind === 'tool'
    ? agent.tools.some((grant) => parseGrant(grant).tool === name)
    : modelsOf(agent).some((model) => model.startsWith(`${name}/`));
}

/**
 * Where an agent's request goes: of the contenders, to the one that it holds. Several mean that the address cannot say.
 * Providers do not tie with each other, since the request names its model.
 */
export function breakTie(contenders: Callee[], agent: AgentSpec | null): Callee[] {
  const held = contenders.filter((callee) => holds(agent, callee));
  if (held.length === 0) return contenders.slice(0, 1);
  return held.every(({ kind }) => kind === 'provider') ? held.slice(0, 1) : held;
}
