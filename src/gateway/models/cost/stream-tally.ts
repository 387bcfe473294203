import { isRecord, type Json, type JsonObject } from '../../../platform/index.js';
import { valueAt } from '../../../projects/index.js';
import { usageKeyOf, type Outcome } from './outcome.js';
import type { Endpoint } from '../endpoints.js';
import { listOf } from '../vendor-powers.js';

const LAST_EVENT =
  /^(message_stop|response\.(completed|incomplete|failed)|transcript\.text\.done|speech\.audio\.done|image_\w+\.completed)$/;

/** Gathers from a stream's events all that its bill depends on, in the shape of an answer that came whole. */
export class StreamTally {
  /** An event has told the client that the answer is whole. */
  ended = false;

  private readonly answer: JsonObject = {};
  /** The latest of each count that the provider has reported. */
  private readonly usage: JsonObject = {};
  private readonly begun: Json[] = [];
  private writtenBytes = 0;

  constructor(private readonly endpoint: Endpoint) {}

  get outcome(): Outcome {
    const answer = { output: this.begun, ...this.answer, [usageKeyOf(this.endpoint)]: this.usage };
    return { answer, writtenBytes: this.writtenBytes, isCut: !this.ended };
  }

  /** `answer` is the event itself, or what its envelope holds. */
  add(data: string, event: Json, answer: Json): void {
    const type = valueAt(event, ['type']);
    const usage = valueAt(answer, [usageKeyOf(this.endpoint)]);
    const candidates = listOf(valueAt(event, ['candidates']));
    for (const [name, count] of Object.entries(isRecord(usage) ? usage : {}))
      if (count !== null) this.usage[name] = count;
    for (const name of ['service_tier', 'model']) {
      const value = valueAt(answer, [name]);
      if (value) this.answer[name] = value;
    }
    if (listOf(valueAt(answer, ['output'])).length > 0)
      this.answer.output = listOf(valueAt(answer, ['output']));
    if (candidates.some((each) => valueAt(each, ['groundingMetadata', 'webSearchQueries'])))
      this.answer.candidates = candidates;
    if (type === 'response.output_item.added') this.begun.push(valueAt(event, ['item']) ?? null);
    if (type === 'content_block_start') this.begun.push(valueAt(event, ['content_block']) ?? null);
    this.writtenBytes += sizeOfDelta(event);
    this.ended ||=
      data.startsWith('[DONE]') ||
      (typeof type === 'string' && LAST_EVENT.test(type)) ||
      candidates.some((each) => valueAt(each, ['finishReason']));
  }
}

/** The size of what a model wrote, without the envelope of each event. */
function sizeOfDelta(value: unknown, inDelta = false): number {
  if (typeof value === 'string') return inDelta ? value.length : 0;
  if (typeof value !== 'object' || value === null) return 0;
  const isDelta = (key: string): boolean => inDelta || key === 'delta' || key === 'parts';
  return Object.entries(value).reduce(
    (sum, [key, item]) => sum + (key === 'type' ? 0 : sizeOfDelta(item, isDelta(key))),
    0,
  );
}
