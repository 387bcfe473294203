import { Injectable, type OnModuleInit } from '@nestjs/common';
import { Database, type Sql } from '../../platform/database/index.js';
import { DomainError, MIB, sha256 } from '../../platform/index.js';
import { CHORES, Queue } from '../../platform/queue/index.js';
import { RunEnded, RunRow, type RunSummary } from '../run.entity.js';
import { NO_SESSION, type ScopeRef } from './state.entity.js';
import { StateSettings } from './state.settings.js';
import { COPY_SCOPE, DROP_COPIES, LOCK_SCOPE, READ_KEYS, READ_VALUE, WRITE } from './state.store.js';

const KEYS_PER_PAGE = 1000;

/** A run, and which of its two states it means. */
export interface StateUser {
  run: Pick<RunSummary, 'id' | 'agentId' | 'versionId' | 'canary' | 'session' | 'local' | 'lineage'>;
  of: 'agent' | 'session';
}

/** A value as JSON text, and a digest of that. Both are null for a key that is not set. */
export type Reading = { json: string | null; tag: string | null };

/** State as a run reads and writes it. Each method is a part of the transaction that journals the call. */
@Injectable()
export class RunState implements OnModuleInit {
  constructor(
    private readonly settings: StateSettings,
    private readonly database: Database,
    private readonly queue: Queue,
  ) {}

  onModuleInit(): void {
    this.queue.subscribe(RunEnded, {
      task: 'drop-state-copies',
      lane: CHORES,
      wants: ({ local }) => local,
      handle: async ({ runId }) => void (await this.database.execute(DROP_COPIES, { runId })),
    });
  }

  async get(tx: Sql, user: StateUser, key: string): Promise<Reading> {
    const { json = null, candidateId } =
      (await tx.row(READ_VALUE, { ...(await scopeIn(tx, user)), key })) ?? {};
    await noteWriter(tx, user, candidateId);
    return { json, tag: json && sha256(json).slice(0, 32) };
  }

  /** In order. `next` is set when there may be more. */
  async list(
    tx: Sql,
    user: StateUser,
    prefix: string,
    after = '',
  ): Promise<{ keys: string[]; next: string | null }> {
    const rows = await tx.rows(READ_KEYS, {
      ...(await scopeIn(tx, user)),
      prefix,
      after,
      limit: KEYS_PER_PAGE,
    });
    await noteWriter(tx, user, rows.find(({ candidateId }) => candidateId)?.candidateId);
    const keys = rows.filter(({ isDeleted }) => !isDeleted).map(({ key }) => key);
    return { keys, next: rows[KEYS_PER_PAGE - 1]?.key ?? null };
  }

  /** Null deletes the key. A write that frees room is taken even past a limit, which may have been lowered. */
  async set(tx: Sql, user: StateUser, key: string, json: string | null): Promise<void> {
    const { maxValueMib, maxMib, maxKeys } = this.settings;
    const valueBytes = Buffer.byteLength(json ?? '');
    if (valueBytes > maxValueMib * MIB)
      throw pastLimit(
        `The value has ${valueBytes} bytes, over the limit of ${maxValueMib} MiB (PAWL_MAX_STATE_VALUE_MIB).`,
      );
    const scope = await scopeIn(tx, user);
    const { id: runId, canary: leavesMark } = user.run;
    const versionId = user.run.local ? null : user.run.versionId;
    const bytes = json === null ? 0 : Buffer.byteLength(key) + valueBytes;
    const before = await tx.one(LOCK_SCOPE, scope);
    const after = await tx.one(WRITE, { ...scope, key, json, bytes, runId, versionId, leavesMark });
    if (after.keys > Math.max(maxKeys, before.keys))
      throw pastLimit(`The ${user.of}'s state is at its limit of ${maxKeys} keys (PAWL_MAX_STATE_KEYS).`);
    if (after.bytes > Math.max(maxMib * MIB, before.bytes))
      throw pastLimit(`The ${user.of}'s state would pass its limit of ${maxMib} MiB (PAWL_MAX_STATE_MIB).`);
  }

  /** Sets the key if it still has the value with this tag, and gives null. Otherwise it gives what it has now. */
  async swap(
    tx: Sql,
    user: StateUser,
    key: string,
    tag: string | null,
    json: string,
  ): Promise<Reading | null> {
    await tx.execute(LOCK_SCOPE, await scopeIn(tx, user));
    const found = await this.get(tx, user, key);
    if (found.tag !== tag) return found;
    await this.set(tx, user, key, json);
    return null;
  }
}

const pastLimit = (message: string): DomainError =>
  new DomainError('LIMIT_EXCEEDED', `${message} Nothing was changed.`);

/** A local run's family has a copy, made at its first use. No session's name holds a control character, as a copy's does. */
async function scopeIn(tx: Sql, user: StateUser): Promise<ScopeRef> {
  const scope = scopeOf(user);
  if (!user.run.local) return scope;
  const [rootId = user.run.id] = user.run.lineage;
  const copy = `${rootId}\t${scope.session}`;
  await tx.execute(COPY_SCOPE, { ...scope, copy, rootId });
  return { ...scope, session: copy };
}

function scopeOf({ run: { agentId, session }, of }: StateUser): ScopeRef {
  if (agentId === null) throw new Error('A workflow has no state.');
  if (of === 'agent') return { agentId, session: NO_SESSION };
  if (session !== null) return { agentId, session };
  throw new DomainError('NO_SESSION', 'This run has no session. Start it with one, or use `state`.');
}

/** If the run fails from here on, that counts against the candidate whose write it has read. */
async function noteWriter(tx: Sql, { run }: StateUser, candidateId?: string | null): Promise<void> {
  if (candidateId && candidateId !== run.versionId)
    await tx.repository(RunRow).update({ id: run.id }, { readCandidateId: candidateId });
}
