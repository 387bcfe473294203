import { LRUCache } from 'lru-cache';
import pLimit, { type LimitFunction } from 'p-limit';
import pg from 'pg';
import { HttpError } from '../../platform/http/index.js';
import { messageOf, MIB, numberParameters, withAbort, type JsonObject } from '../../platform/index.js';
import type { Operation, PostgresSettings } from '../../projects/index.js';
import { callError, jsonAnswer, type Answer } from '../call.js';
import type { Exchange } from '../exchange.js';
import { connect } from './connect.js';
import { describe } from './describe.js';
import { jsonOf, parameterOf } from './values.js';

/** For each URL, in one process. A burst of calls must not take all the connections that a database has. */
const MAX_CONNECTIONS = 10;
/** Of what is left once it is connected. The database gives up before the gateway, so that it can say that nothing was changed. */
const SHARE_OF_THE_TIME = 0.9;
/** The session has ended, where any other error has only undone the transaction. */
const ENDS_THE_SESSION = /^(08|57P|25P03)/;
/** A conflict with another transaction, which another try may not meet. */
const MAY_PASS = /^(40001|40P01|55P03)$/;

const lines = new LRUCache<string, LimitFunction>({ max: 1000, memoMethod: () => pLimit(MAX_CONNECTIONS) });

export interface StatementCall {
  settings: PostgresSettings;
  operation: Operation;
  args: JsonObject;
  timeoutSeconds: number;
}

/** Runs an operation's statement in a connection and a transaction of its own. */
export function runStatement(call: StatementCall, exchange: Exchange): Promise<Answer> {
  return withAbort(exchange.signal, async (session) => {
    try {
      const admitted = takePlace(call.settings.url, session.signal);
      await (exchange.offTheClock?.(admitted) ?? admitted);
      const endsAt = performance.now() + call.timeoutSeconds * 1000;
      const client = await connect(call.settings, { ...exchange, signal: session.signal });
      const limits = { endsAt, maxBytes: exchange.maxBytes };
      return await transact(client, call, limits, session).finally(() => client.end());
    } finally {
      session.abort();
    }
  });
}

/** The place is held until the signal fires. */
function takePlace(url: string, signal: AbortSignal): Promise<void> {
  return new Promise((admit, refuse) => {
    const left = new Promise((leave) => signal.addEventListener('abort', leave));
    signal.throwIfAborted();
    void left.then(() => refuse(signal.reason as Error));
    void lines.memo(url)(() => (admit(), left));
  });
}

/** A write commits only once its whole answer is in hand, so that every earlier failure has changed nothing. */
async function transact(
  client: pg.Client,
  call: StatementCall,
  { endsAt, maxBytes }: { endsAt: number; maxBytes: number },
  session: AbortController,
): Promise<Answer> {
  const { sideEffects, idempotent } = call.operation;
  const limitMs = Math.max(1, Math.round((endsAt - performance.now()) * SHARE_OF_THE_TIME));
  const checkSize = (bytes: number): void => {
    if (bytes <= maxBytes) return;
    const message = `The rows are over the limit of ${maxBytes / MIB} MiB, so the statement was undone. Ask for fewer.`;
    session.abort(new HttpError('LIMIT_EXCEEDED', message));
  };
  // The driver holds a row until it is whole, and one row may have a gigabyte.
  let received = 0;
  client.connection.stream.on('data', ({ length }: Buffer) => checkSize((received += length)));
  let committing = false;
  try {
    await client.query(`
      begin ${sideEffects ? '' : 'read only'};
      set local statement_timeout = ${limitMs}; set local idle_in_transaction_session_timeout = ${limitMs};
      set local datestyle = iso; set local bytea_output = hex; set local extra_float_digits = 3`);
    const answer = await readRows(client, call, checkSize);
    session.signal.throwIfAborted();
    received = 0;
    committing = sideEffects;
    await client.query(sideEffects ? 'commit' : 'rollback');
    return answer;
  } catch (thrown) {
    const error: unknown = session.signal.aborted ? session.signal.reason : thrown;
    if (error instanceof pg.DatabaseError && !ENDS_THE_SESSION.test(error.code ?? ''))
      return refusalOf(error);
    if (error instanceof HttpError && error.code === 'LIMIT_EXCEEDED') throw error;
    const message = `No whole answer came from ${client.host}: ${messageOf(error).replace(/\.$/, '')}.`;
    if (committing || idempotent) throw new HttpError('CONNECTION_LOST', message);
    throw callError('CONNECTION_LOST', `${message} Nothing was committed.`);
  }
}

async function readRows(
  client: pg.Client,
  { operation, args }: StatementCall,
  checkSize: (bytes: number) => void,
): Promise<Answer> {
  const { text, names } = numberParameters(operation.statement ?? '');
  const { parameters, columns } = await describe(client, text);
  const twice = columns.find(({ name }, index) => columns.findIndex((each) => each.name === name) < index);
  if (twice) {
    const message = `The statement yields two columns named "${twice.name}". Give one another name with AS.`;
    return jsonAnswer({ code: '42701', message }, 400);
  }
  const values = parameters.map((type, index) => parameterOf(args[names[index] ?? ''] ?? null, type));
  const keys = columns.map(({ name }) => JSON.stringify(name));
  const rows: string[] = [];
  let bytes = 0;
  const query = new pg.Query<(string | null)[]>({ text, values, rowMode: 'array' } as pg.QueryConfig);
  query.on('row', (row) => {
    const json = `{${columns.map(({ type }, at) => `${keys[at]}:${jsonOf(row[at] ?? null, type)}`).join(',')}}`;
    rows.push(json);
    checkSize((bytes += Buffer.byteLength(json) + 1));
  });
  const { rowCount } = await new Promise<pg.QueryResultBase>((resolve, reject) => {
    client.query(query.on('end', resolve).on('error', reject));
  });
  const body = Buffer.from(`{"rows":[${rows.join(',')}],"rowCount":${rowCount ?? rows.length}}`);
  return { status: 200, headers: { 'content-type': 'application/json' }, body };
}

function refusalOf({ code = '', message, detail, hint, constraint }: pg.DatabaseError): Answer {
  return jsonAnswer({ code, message, detail, hint, constraint }, MAY_PASS.test(code) ? 503 : 400);
}
