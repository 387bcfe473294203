import { StringDecoder } from 'node:string_decoder';
import { createParser, type EventSourceMessage } from 'eventsource-parser';
import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { valueAt } from '../../projects/index.js';
import { parseJson } from '../call.js';
import { endsStream, type Endpoint } from './endpoints.js';
import { errorIn } from './failure.js';

export const EVENT_STREAM = 'text/event-stream';

export const isEventStream = (contentType = ''): boolean =>
  contentType.toLowerCase().startsWith(EVENT_STREAM);

export function formatEvent({ event, data }: Pick<EventSourceMessage, 'event' | 'data'>): string {
  return `${event ? `event: ${event}\n` : ''}data: ${data.replaceAll('\n', '\ndata: ')}\n\n`;
}

/** The size of what a model wrote, without the envelope of each event. */
function sizeOfDelta(value: unknown, inDelta = false): number {
  if (typeof value === 'string') return inDelta ? value.length : 0;
  if (typeof value !== 'object' || value === null) return 0;
  return Object.entries(value).reduce(
    (sum, [key, item]) => sum + (key === 'type' ? 0 : sizeOfDelta(item, inDelta || key === 'delta')),
    0,
  );
}

/** Reads a model's stream by whole events, so that no secret can hide across two chunks. */
export class EventStream {
  /** The latest of each count that the provider has reported. */
  readonly usage: JsonObject = {};
  serviceTier: Json = null;
  writtenBytes = 0;
  ended = false;

  private readonly decoder = new StringDecoder();
  private readonly parser = createParser({ onEvent: (message) => this.take(message) });
  private passing = '';
  private held = '';

  /** `hideUsage` drops the chunk that only the gateway asked for. It has no choices, which breaks many loops. */
  constructor(
    private readonly endpoint: Endpoint,
    private readonly hideUsage: boolean,
    private readonly mask: (event: string, isError: boolean) => string,
  ) {}

  /** Returns the events that the guest can have at once. */
  read(chunk: Buffer): string {
    this.parser.feed(this.decoder.write(chunk));
    const { passing } = this;
    this.passing = '';
    return passing;
  }

  /** Returns the closing events. A guest that had them could act on an answer that is not journaled yet. */
  finish(): string {
    return this.read(Buffer.from('\n\n')) + this.held;
  }

  private take(message: EventSourceMessage): void {
    const event = (parseJson(message.data) ?? null) as Json;
    const { envelope } = this.endpoint;
    const answer = (envelope && valueAt(event, [envelope])) || event;
    const usage = valueAt(answer, ['usage']);
    this.serviceTier = valueAt(answer, ['service_tier']) ?? this.serviceTier;
    if (isRecord(usage))
      Object.assign(this.usage, Object.fromEntries(Object.entries(usage).filter(([, n]) => n !== null)));
    this.writtenBytes += sizeOfDelta(event);
    if (this.hideUsage && usage && !valueAt(event, ['choices', '0'])) return;
    this.ended ||= endsStream(message.data, event);
    const isError = message.event === 'error' || errorIn(answer) !== null;
    this[this.ended ? 'held' : 'passing'] += this.mask(formatEvent(message), isError);
  }
}
