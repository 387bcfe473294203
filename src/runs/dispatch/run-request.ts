import type { Caller } from '../../access/index.js';
import type { Sql } from '../../platform/database/index.js';
import { canonicalJson, DomainError, sha256, type JsonObject } from '../../platform/index.js';
import type { Run, RunRow } from '../run.entity.js';
import type { RunDispatchInput } from '../run.graphql.js';
import { FIND_BY_KEY } from '../run.store.js';

/** Who asked for a run, and what tells a repeat of the request from a new one. */
export type RunRequest = Pick<
  RunRow,
  'environment' | 'createdBy' | 'sponsors' | 'idempotencyKey' | 'requestDigest'
>;

/** An idempotency key counts for one target: the agent or the workflow that `id` stands for. A limited caller has keys of its own. */
export function requestOf(
  caller: Caller,
  target: { environment: string; id: string },
  { idempotencyKey: key, versionNumber, session }: RunDispatchInput,
  params: JsonObject,
): RunRequest {
  return {
    environment: target.environment,
    createdBy: caller.actor,
    sponsors: caller.sponsors ?? null,
    idempotencyKey: key
      ? sha256(JSON.stringify([target.id, key, ...(caller.limit ? [caller.actor] : [])]))
      : null,
    requestDigest: key
      ? sha256(canonicalJson(params) + (versionNumber ?? '') + (session ? ` ${session}` : ''))
      : null,
  };
}

export async function findRepeat(sql: Sql, request: RunRequest): Promise<Run | null> {
  if (!request.idempotencyKey) return null;
  const run = await sql.row(FIND_BY_KEY, request);
  if (!run || run.requestDigest === request.requestDigest) return run;
  throw new DomainError(
    'IDEMPOTENCY_CONFLICT',
    `This key started run ${run.id} with other params, or in another session. Use a new key.`,
    {
      field: 'idempotencyKey',
    },
  );
}

/** The workflow that a request names, or null when it names an agent. */
export function workflowIn({ agent, workflow }: Pick<RunDispatchInput, 'agent' | 'workflow'>): string | null {
  if (!agent !== !workflow) return workflow || null;
  throw new DomainError('INVALID_INPUT', 'Name an agent or a workflow, and not both.', { field: 'agent' });
}
