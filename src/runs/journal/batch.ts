import { sha256 } from '../../platform/index.js';
import type { RunRow } from '../run.entity.js';
import type { Chain, Head } from './chain.js';
import { EntryType, type Happening } from './entry.js';
import { isPrompt, type Prompts } from './prompts.js';

/**
 * A journal takes entries only while its run is still at this attempt, with this status. The exception is a call's
 * result, which nobody else can know: it is taken for as long as nobody else has written.
 */
export type Fence = Pick<RunRow, 'id' | 'attempt' | 'status'>;

/** An entry that has no place in the chain yet. */
export interface Draft {
  happening: Happening;
  body: Buffer;
  /** It tells of a call that changed nothing and cost nothing, so it can wait for a later entry's flush. */
  isRead?: boolean;
}

/** Entries that commit together, as `appendOf(count)` takes them. */
export interface Batch {
  count: number;
  /** Of their bodies, as they are stored. */
  bytes: number;
  values: object;
  end: Head;
  seal: string;
}

/** Where in which journal a batch goes, and how. */
export interface Setting {
  chain: Chain;
  fence: Fence;
  start: Head;
  usedMs: number;
  prompts?: Prompts;
  /** It commits without waiting for the disk. */
  isUnflushed: boolean;
  /** The batch before, if a crash of the database could still lose it. This one is then taken only on top of it. */
  after?: Batch;
}

export const isResult = ({ happening }: Draft): boolean => happening.type === EntryType.RESULT;

export function batchOf(drafts: Draft[], { chain, fence, start, prompts, ...terms }: Setting): Batch {
  const { id: runId, attempt } = fence;
  const createdAt = new Date();
  let end = start;
  const entries = drafts.map(({ happening, body }) => {
    const position = end.position + 1;
    const stored =
      prompts && isPrompt(happening) ? prompts.store(position, body) : { body, abridgement: null };
    const entry = {
      ...happening,
      ...stored,
      runId,
      position,
      attempt,
      createdAt,
      bodyDigest: sha256(stored.body),
    };
    end = { position, mac: chain.link(end, entry) };
    return { ...entry, mac: end.mac };
  });
  const values = {
    ...fence,
    createdAt,
    seal: chain.seal(runId, end),
    sealIfLate: start.position > 0 && drafts.every(isResult) ? chain.seal(runId, start) : null,
    sealIfUnflushed: terms.after?.seal ?? null,
    isUnflushed: terms.isUnflushed,
    costUsd: entries.reduce(
      (sum, each) => sum + (each.type === EntryType.RESULT ? (each.detail.costUsd ?? 0) : 0),
      0,
    ),
    usedMs: Math.round(terms.usedMs),
    ...Object.fromEntries(
      entries.map(({ detail, abridgement, ...entry }, row) => [
        `entry${row}`,
        { ...entry, detail: JSON.stringify(detail), abridgement: abridgement && JSON.stringify(abridgement) },
      ]),
    ),
  };
  const bytes = entries.reduce((sum, { body }) => sum + body.length, 0);
  return { count: entries.length, bytes, values, end, seal: values.seal };
}
