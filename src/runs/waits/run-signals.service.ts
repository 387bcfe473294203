import { Injectable } from '@nestjs/common';
import { Scope, type Caller } from '../../access/index.js';
import { Database } from '../../platform/database/index.js';
import { assertValid, DomainError, findLossyJson, MIB, sha256, canonicalJson } from '../../platform/index.js';
import { lockRun } from '../attempts/parking.store.js';
import type { Run } from '../run.entity.js';
import { RunsService } from '../runs.service.js';
import { FIND_IN_SESSION, FIND_REPEAT, KEEP } from './signal.store.js';
import { RunSignalInput } from './wait.graphql.js';
import { Waits } from './waits.js';

export const MAX_SIGNAL_BYTES = MIB;
const MAX_KEPT = 1000;

export interface NewSignal {
  runId: string;
  name: string;
  payloadJson: string;
  idempotencyKey?: string | null;
  createdBy: string;
}

/** Tells runs what they wait for, or will. */
@Injectable()
export class RunSignalsService {
  constructor(
    private readonly database: Database,
    private readonly runs: RunsService,
    private readonly waits: Waits,
  ) {}

  /** Answers with the run, which is queued again if it was suspended at this signal. */
  async send(caller: Caller, input: RunSignalInput): Promise<Run> {
    const { id: runId } = await this.runs.getSummary(caller, input.id, Scope.RUN);
    assertValid(RunSignalInput, input);
    const { name, payload = null, idempotencyKey } = input;
    const loss = findLossyJson(payload, 'payload');
    if (loss) throw new DomainError([loss]);
    await this.deliver({
      runId,
      name,
      payloadJson: JSON.stringify(payload),
      idempotencyKey,
      createdBy: caller.actor,
    });
    return this.runs.get(caller, runId);
  }

  /** The id of the run that a signal to a session is for. A repeat finds the run that the first one reached. */
  async findInSession(
    agentId: string,
    session: string,
    { name, idempotencyKey: key }: Pick<NewSignal, 'name' | 'idempotencyKey'>,
  ): Promise<string | null> {
    const idempotencyKey = key ? sha256(key) : null;
    return (await this.database.one(FIND_IN_SESSION, { agentId, session, name, idempotencyKey })).id;
  }

  /** For a sender that has been checked. A repeat changes nothing, even once the run has ended. */
  async deliver(signal: NewSignal): Promise<void> {
    const bytes = Buffer.byteLength(signal.payloadJson);
    if (bytes > MAX_SIGNAL_BYTES) {
      const message = `The payload has ${bytes} bytes, over the limit of ${MAX_SIGNAL_BYTES / MIB} MiB.`;
      throw new DomainError('LIMIT_EXCEEDED', message, { field: 'payload' });
    }
    const idempotencyKey = signal.idempotencyKey ? sha256(signal.idempotencyKey) : null;
    const values = { ...signal, idempotencyKey };
    await this.database.transaction(async (tx) => {
      const run = await lockRun(tx, signal.runId);
      const earlier = idempotencyKey && (await tx.row(FIND_REPEAT, values));
      if (earlier) return assertSame(earlier.payloadJson, signal.payloadJson);
      if (!run || run.finishedAt || run.cancelRequested)
        throw new DomainError('RUN_ENDED', 'This run has ended, so it takes no more signals.', {
          field: 'id',
        });
      const isAwaited = await this.waits.awaitsSignal(tx, run, signal.name);
      if ((await tx.execute(KEEP, { ...values, maxKept: MAX_KEPT + Number(isAwaited) })) === 0) {
        const message = `The run has ${MAX_KEPT} signals that it has not taken yet. Send this one again later.`;
        throw new DomainError('TOO_MANY_SIGNALS', message);
      }
      if (isAwaited) await this.waits.handOverSignals(tx, run, signal.name);
    });
  }
}

function assertSame(earlier: string, later: string): void {
  if (canonicalJson(JSON.parse(earlier)) === canonicalJson(JSON.parse(later))) return;
  throw new DomainError(
    'IDEMPOTENCY_CONFLICT',
    'This key has sent a signal with another payload. Use a new key.',
    {
      field: 'idempotencyKey',
    },
  );
}
