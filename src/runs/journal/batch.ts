import { sha256 } from '../../platform/index.js';
import type { RunRow } from '../run.entity.js';
import type { Chain, Head } from './chain.js';
import { EntryType, type Happening } from './entry.js';

/**
 * A journal takes entries only while its run is still at this attempt, with this status. The exception is a call's
 * result, which nobody else can know: it is taken for as long as nobody else has written.
 */
export type Fence = Pick<RunRow, 'id' | 'attempt' | 'status'>;

/** An entry that has no place in the chain yet. */
export interface Draft {
  happening: Happening;
  body: Buffer;
}

/** Entries that commit together, as `appendOf(count)` takes them. */
export interface Batch {
  count: number;
  values: object;
  end: Head;
}

export const isResult = ({ happening }: Draft): boolean => happening.type === EntryType.RESULT;

export function batchOf(drafts: Draft[], chain: Chain, fence: Fence, start: Head, usedMs: number): Batch {
  const { id: runId, attempt } = fence;
  const createdAt = new Date();
  let end = start;
  const entries = drafts.map(({ happening, body }) => {
    const position = end.position + 1;
    const entry = { ...happening, runId, position, attempt, createdAt, bodyDigest: sha256(body) };
    end = { position, mac: chain.link(end, entry) };
    return { ...entry, body, mac: end.mac };
  });
  const values = {
    ...fence,
    createdAt,
    seal: chain.seal(runId, end),
    sealIfLate: start.position > 0 && drafts.every(isResult) ? chain.seal(runId, start) : null,
    costUsd: entries.reduce(
      (sum, each) => sum + (each.type === EntryType.RESULT ? (each.detail.costUsd ?? 0) : 0),
      0,
    ),
    usedMs: Math.round(usedMs),
    ...Object.fromEntries(
      entries.map((entry, row) => [`entry${row}`, { ...entry, detail: JSON.stringify(entry.detail) }]),
    ),
  };
  return { count: entries.length, values, end };
}
