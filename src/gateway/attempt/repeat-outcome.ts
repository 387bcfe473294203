import { EntryType, type RunError } from '../../runs/index.js';
import type { Answer } from '../call.js';
import type { Receiver, Relay } from '../exchange.js';
import type { RecordedCall } from '../replay/recording.js';
import type { Spool, Stretch } from '../tools/spool.js';
import type { Seat } from '../turns/seat.js';
import type { AttemptState } from './attempt-state.js';

/** Gives a caller what the journal has for it, in its turn and in the parts that it first came in. */
export async function repeatOutcome(
  { turns, services }: AttemptState,
  outcome: NonNullable<RecordedCall['outcome']>,
  seat: Seat,
  { relay, receiver }: { relay?: Relay; receiver?: Receiver },
): Promise<Answer | RunError> {
  const { status = 0, headers = {}, blob } = outcome.type === EntryType.RESULT ? outcome.detail : {};
  const load = async (): Promise<Buffer | Spool> => {
    if (!blob || !receiver) return services.journals.bodyOf(outcome);
    const spool = receiver.newSpool();
    await spool.fill(services.blobs.read(blob));
    return spool;
  };
  let loading: Promise<Buffer | Spool> | undefined;
  const read = (): Promise<Buffer | Spool> => (loading ??= load());
  const give = (part: Buffer | Stretch): void =>
    receiver ? receiver.relay(headers, part, status) : relay?.(headers, part as Buffer);
  seat.recorded = { read, relay: give };
  turns.noteAsked(outcome.detail.call);
  await turns.turnOf(seat);
  const { error } = outcome.detail;
  if (error && status > 0) give((await read()).subarray(seat.sentBytes));
  if (error) return error;
  const body = await read();
  return Buffer.isBuffer(body)
    ? { status, headers, body }
    : { status, headers, body: Buffer.alloc(0), large: body };
}
