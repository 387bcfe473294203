import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import type { Json } from '../../platform/index.js';
import { valueAt } from '../../projects/index.js';
import { parseJson } from '../call.js';
import type { Endpoint } from './endpoints.js';
import { errorIn } from './failure.js';
import { StreamTally } from './cost/stream-tally.js';

export const EVENT_STREAM = 'text/event-stream';

export const isEventStream = (contentType = ''): boolean =>
  contentType.toLowerCase().startsWith(EVENT_STREAM);

export function formatEvent({ event, data }: Pick<EventSourceMessage, 'event' | 'data'>): string {
  return `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** Reads a model's stream by whole events, so that no secret can hide across two chunks. */
export class EventStream {
  readonly tally: StreamTally;

  private readonly decoder = new StringDecoder();
  private readonly parser = createParser({
    onEvent: (message) => this.take(message),
    onError: ({ line }) => void (line !== undefined && this.strayLines.push(line)),
  });
  private readonly strayLines: string[] = [];
  private passing = '';
  private held = '';

  /** `hideUsage` drops the chunk that only the gateway asked for. It has no choices, which breaks many loops. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly hideUsage: boolean,
    private readonly mask: (event: string, isError: boolean) => string,
  ) {
    this.tally = new StreamTally(endpoint);
  }

  /** Returns the events that the guest can have at once. */
  read(chunk: Buffer): string {
    this.parser.feed(this.decoder.write(chunk));
    const { passing } = this;
    this.passing = '';
    return passing;
  }

  /** Returns the closing events. A guest that had them could act on an answer that is not journaled yet. */
  finish(): string {
    const last = this.read(Buffer.from('\n\n')) + this.held;
    // Gemini reports a failure in the middle of a stream as bare JSON, which is no event.
    const failure = this.endpoint.api === 'gemini' ? this.strayLines.join('\n') : '';
    return last + (failure && this.mask(failure, true));
  }

  private take(message: EventSourceMessage): void {
    const event = (parseJson(message.data) ?? null) as Json;
    const { envelope } = this.endpoint;
    const answer = (envelope && valueAt(event, [envelope])) || event;
    this.tally.add(message.data, event, answer);
    if (this.hideUsage && valueAt(answer, ['usage']) && !valueAt(event, ['choices', '0'])) return;
    const isError = message.event === 'error' || errorIn(answer) !== null;
    this[this.tally.ended ? 'held' : 'passing'] += this.mask(formatEvent(message), isError);
  }
}
