import { createHash } from 'node:crypto';
import type { Page, PageRequest } from '../../../src/platform/database/page.js';
import type { Files } from '../../../test/support/folders.js';

/** The same files in memory and on disk, so that each interface starts from what its users have. */
export interface Folder {
  files: Files;
  path: string;
}

export interface Waiting {
  runId: string;
  waitId: string;
  callbackUrl: string;
}

/** What a user can do. Whatever starts a run, or moves one on, waits for it and gives its output. */
export interface Actions {
  run(agent: string, params: object, session?: string): Promise<unknown>;
  /** Starts a run, and gives the values that it emits. */
  stream(agent: string, params: object): Promise<unknown[]>;
  values(runId: string): Promise<unknown[]>;
  log(runId: string): Promise<string>;
  /** Gives each entry's position. */
  journal(runId: string): Promise<number[]>;
  timeline(runId: string): Promise<number[]>;
  runOnFile(agent: string, path: string): Promise<unknown>;
  /** Gives the digest of the run's first file. */
  download(runId: string): Promise<string>;
  keys(agent: string): Promise<string[]>;
  clear(agent: string): Promise<number>;
  signal(at: Waiting, payload: object): Promise<unknown>;
  answer(at: Waiting, answer: object): Promise<unknown>;
  approve(at: Waiting): Promise<unknown>;
  deploy(agent: string, folder: Folder): Promise<unknown>;
  /** Gives the number of risks. */
  plan(folder: Folder): Promise<number>;
  /** Plans, and gives the number of recent calls that were judged. */
  impact(folder: Folder): Promise<number>;
  /** Gives the verdicts of so many runs on the first version. */
  rehearse(agent: string, count: number): Promise<string[]>;
  promote(agent: string, environment: string): Promise<unknown>;
  /** Has an agent send a tool so many bytes, and fetch so many. */
  transfer(agent: string, params: { up: number; down: number }): Promise<unknown>;
}

/** One interface, with the actions that it offers. */
export type Way = Partial<Actions>;

export async function allPages<Node>(read: (range: PageRequest) => Promise<Page<Node>>): Promise<Node[]> {
  const nodes: Node[] = [];
  for (let after: string | null = null; ;) {
    const page = await read({ first: 200, after });
    nodes.push(...page.nodes);
    if (!page.pageInfo.hasNextPage) return nodes;
    after = page.pageInfo.endCursor;
  }
}

export async function wholeOutline(read: (after: number) => Promise<{ position: number }[]>) {
  const positions: number[] = [];
  for (let more = await read(0); more.length > 0; more = await read(positions.at(-1)!))
    positions.push(...pluck(more, 'position'));
  return positions;
}

export async function digestOf(chunks: AsyncIterable<Uint8Array> | Iterable<Uint8Array>): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}

export async function collect<T>(items: AsyncIterable<T>): Promise<T[]> {
  const all: T[] = [];
  for await (const item of items) all.push(item);
  return all;
}

export const pluck = <T, Key extends keyof T>(items: T[], key: Key): T[Key][] =>
  items.map((item) => item[key]);
