import type { IncomingMessage, ServerResponse } from 'node:http';
import { setImmediate as nextTick } from 'node:timers/promises';
import { TLSSocket } from 'node:tls';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { MIB, type Json } from '../../platform/index.js';
import type { Recorder, RunningGuest } from '../../sandbox/index.js';
import { parseJson } from '../call.js';
import type { AttemptState } from '../attempt/attempt-state.js';
import type { Steps } from '../attempt/steps.js';
import type { Caller } from '../turns/seat.js';

const MAX_LINE_LENGTH = 1000;
/** Of one attempt, waiting or given. */
const MAX_TIMERS = 1_000_000;

const Name = z.string().regex(/^[\w.]{1,100}$/);
/** A connection's two ports, the guest's first, and the strand that is using it. */
const Sender = z.tuple([z.string().regex(/^\d{1,5}\.\d{1,5}$/), Name]);
const TurnMessage = z.union([
  z.object({
    ask: Name,
    step: z.string(),
    ms: z
      .number()
      .min(0)
      .max(2 ** 31 - 1),
    ageMs: z.number().default(0),
    exact: z.boolean().default(false),
  }),
  z.object({ withdraw: Name }),
]);

/** What keeps a guest's notes, and gives its timers their turns. */
export type Memory = Pick<AttemptState, 'tape' | 'lifetime'> & {
  turns: Pick<AttemptState['turns'], 'connect' | 'isOccupied' | 'seatTimer'>;
};

/** Reads what a guest says besides its calls: what it has learned, which strand is calling, and its timers. */
export class GuestRecorder implements Recorder {
  private readonly strandAtPorts = new LRUCache<string, string>({
    maxSize: 65_536,
    sizeCalculation: () => 1,
  });
  private timers = 0;

  constructor(
    private readonly state: Memory,
    private readonly maxBytes: number,
  ) {}

  open(): Json {
    return this.state.tape.open();
  }

  connect(guest: RunningGuest): void {
    this.state.tape.connect(guest);
    this.state.turns.connect(guest);
  }

  take({ notes, sender, occupied }: Record<string, unknown>, bytes: number): void {
    if (typeof occupied === 'boolean') this.state.turns.isOccupied = occupied;
    const named = sender !== undefined && Sender.safeParse(sender).data;
    if (named) this.strandAtPorts.set(...named);
    if (!Array.isArray(notes) || this.state.tape.add(notes, bytes) <= this.maxBytes) return;
    this.state.lifetime.fail(
      'BUDGET_EXCEEDED',
      `Between two calls, its clock readings are past the limit of ${this.maxBytes / MIB} MiB (PAWL_MAX_CALL_MIB).`,
    );
  }

  /** For a request that has been read. Whatever the guest wrote to its channel before it is taken in first. */
  async callerOf(response: ServerResponse): Promise<Caller> {
    const { headers, socket } = response.req;
    const ports = `${socket.remotePort}.${socket.localPort}`;
    await nextTick();
    // A request can be read along with the end of its handshake, in a round of the loop that began before it was written.
    if (socket instanceof TLSSocket) await nextTick();
    const hasHungUp = (): boolean => response.closed && !response.writableEnded;
    return {
      strand: Name.safeParse(headers['pawl-strand'] ?? this.strandAtPorts.get(ports)).data,
      isReceiving: () => response.writableLength > 0 && !response.closed,
      onHangUp(listener) {
        if (hasHungUp()) listener();
        else response.once('close', () => hasHungUp() && listener());
      },
    };
  }

  /** A request that stays open: a JSON line for each turn that the guest wants, and `>name` back when it has come. */
  serveTurns(request: IncomingMessage, response: ServerResponse, steps: Steps): void {
    const { turns, lifetime } = this.state;
    const waiting = new Map<string, () => void>();
    const withdraw = (name: string): void => {
      waiting.get(name)?.();
      if (waiting.delete(name)) this.timers--;
    };
    const obey = (line: string): void => {
      const message = TurnMessage.safeParse(parseJson(line)).data;
      if (!message) return void request.destroy();
      if ('withdraw' in message) return withdraw(message.withdraw);
      const { ask: name, ms, ageMs, exact } = message;
      if (++this.timers > MAX_TIMERS)
        return void lifetime.fail('BUDGET_EXCEEDED', `It is past the limit of ${MAX_TIMERS} timers.`);
      const { step } = steps.placeOf(Number(message.step));
      let hasCome = false;
      const leave = turns.seatTimer({ name, ms, ageMs, exact, step }, () => {
        hasCome = true;
        waiting.delete(name);
        if (!lifetime.stopSignal.aborted) response.write(`>${name}\n`);
      });
      if (!hasCome) waiting.set(name, leave);
    };
    let unfinished = '';
    request.setEncoding('latin1').on('data', (text: string) => {
      const lines = (unfinished + text).split('\n');
      unfinished = lines.pop() ?? '';
      if (unfinished.length > MAX_LINE_LENGTH) request.destroy();
      else lines.forEach(obey);
    });
    request.on('error', () => undefined).on('close', () => [...waiting.keys()].forEach(withdraw));
  }
}
