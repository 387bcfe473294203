import type { Client } from './client.js';
import { GATED_RUN } from './gateway.js';
import type { TestPawl } from './pawl.js';
import { until } from './until.js';

export const WAITING_RUN = `${GATED_RUN} journalFault finishedAt waits { id kind signal description expiresAt child { id } }`;

const once = (client: Client, id: string, isSo: (run: any) => unknown, fields = '') =>
  until(async () => {
    const run = await client.run(id, `${WAITING_RUN} ${fields}`);
    return isSo(run) && run;
  });

export const ended = (client: Client, { id }: { id: string }, fields?: string) =>
  once(client, id, (run) => run.finishedAt, fields);

/** Once it has such a wait, whether or not it is suspended yet. */
export const waitingAt = (client: Client, { id }: { id: string }, kind: string, fields?: string) =>
  once(client, id, (run) => run.waits.some((wait: any) => wait.kind === kind), fields);

export const signal = (client: Client, { id }: { id: string }, name: string, payload?: unknown, more = {}) =>
  client.mutate('runSignal', { id, name, payload, ...more }, 'run { status }');

/** The time comes for a run's waits of this kind. Unless `quietly`, so does that of the job which wakes it. */
export async function makeDue(pawl: TestPawl, { id }: { id: string }, kind: string, quietly = false) {
  await pawl.sql(
    `update pawl.waits set expires_at = now() - interval '1s' where run_id = $1 and kind = $2 and status = 'PENDING'`,
    [id, kind],
  );
  if (!quietly)
    await pawl.sql(`select pawl_queue.add_job('wake-run', json_build_object('runId', $1::text))`, [id]);
}

/** Python for `code_of(work)`, which gives a refusal's code as its value. */
export const CODE_OF = `
def code_of(work):
    try:
        return work()
    except pawl.CallError as error:
        return error.code
`;

/** Gives a run the stream that a worker's death leaves: the last value replaces the two before it. */
export async function emitRetraction(pawl: TestPawl, { id }: { id: string }) {
  await pawl.sql(
    `insert into pawl.run_events (run_id, position, value, bytes, replaces_from)
     values ($1, 1, '"It is "', 8, null), ($1, 2, '"cold"', 6, null), ($1, 3, '" now"', 6, null), ($1, 4, '"warm"', 6, 2)`,
    [id],
  );
}
