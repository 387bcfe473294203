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

/** Entries that commit together. */
export interface Batch {
  /** What the run's row has to be like, and what it becomes. */
  terms: Fence & { seal: string };
  entries: { columns: object; body: Buffer }[];
  /** Of their bodies, as they are stored. */
  bytes: number;
  isUnflushed: boolean;
  end: Head;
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

export function batchOf(drafts: Draft[], setting: Setting): Batch {
  const { chain, fence, start, prompts, isUnflushed, after } = setting;
  const { id: runId, attempt, status } = fence;
  const createdAt = new Date();
  let end = start;
  let cost = 0;
  const entries = drafts.map(({ happening, body: whole }) => {
    const position = end.position + 1;
    const { body, abridgement } =
      prompts && isPrompt(happening) ? prompts.store(position, whole) : { body: whole, abridgement: null };
    const covered = {
      ...happening,
      runId,
      position,
      attempt,
      createdAt,
      abridgement,
      bodyDigest: sha256(body),
    };
    end = { position, mac: chain.link(end, covered) };
    if (happening.type === EntryType.RESULT) cost += happening.detail.costUsd ?? 0;
    // As text, since PostgreSQL would refuse some escapes inside them.
    const texts = {
      detail: JSON.stringify(happening.detail),
      abridgement: abridgement && JSON.stringify(abridgement),
    };
    return { columns: { type: happening.type, ...end, ...texts }, body };
  });
  const terms = {
    id: runId,
    attempt,
    status,
    at: createdAt,
    seal: chain.seal(runId, end),
    sealIfLate: start.position > 0 && drafts.every(isResult) ? chain.seal(runId, start) : null,
    sealIfUnflushed: after?.terms.seal ?? null,
    cost,
    ms: Math.round(setting.usedMs),
  };
  return { terms, entries, bytes: entries.reduce((sum, { body }) => sum + body.length, 0), isUnflushed, end };
}

/** The values for `APPEND`, which knows each batch by its place in the list. */
export function valuesOf(batches: Batch[]): object {
  const bodies = batches.flatMap(({ entries }) => entries.map(({ body }) => body));
  let next = 0;
  const entries = batches.flatMap((batch, place) =>
    batch.entries.map(({ columns, body: { length: bytes } }) => {
      next += bytes;
      return { place, start: next - bytes, bytes, ...columns };
    }),
  );
  return {
    ids: batches.map(({ terms }) => terms.id),
    batches: JSON.stringify(batches.map(({ terms }, place) => ({ place, ...terms }))),
    entries: JSON.stringify(entries),
    bodies: bodies.length === 1 ? bodies[0] : Buffer.concat(bodies),
    isUnflushed: batches.every(({ isUnflushed }) => isUnflushed),
  };
}
