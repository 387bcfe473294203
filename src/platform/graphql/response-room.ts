import { createParamDecorator } from '@nestjs/common';
import { Extensions } from '@nestjs/graphql';
import { RequestError } from '../errors.js';
import { MIB } from '../text.js';

/** For a field that loads a large value by itself. It waits until the response's other such loads are done. */
export const InTurn = (): MethodDecorator => Extensions({ inTurn: true });

export const Room = createParamDecorator(
  (_, execution) => execution.getArgByIndex<{ room: ResponseRoom }>(2).room,
);

/** The bytes that one response may hold. Once they are used up, nothing large is loaded for it any more. */
export class ResponseRoom {
  private refusal?: RequestError;
  private readonly maxBytes: number;
  private reservedBytes = 0;
  private writtenBytes = 0;
  private readonly waiting: (() => void)[] = [];
  private isLoading = false;

  constructor(private readonly maxMib: number) {
    this.maxBytes = maxMib * MIB;
  }

  /** Loads a value whose size is known, if it fits. The loads of one tick stay together, and can be batched. */
  async load<T>(bytes: number, load: () => Promise<T>): Promise<T> {
    this.reservedBytes += bytes;
    // The rest of the page reserves meanwhile, so none of a page that is too large is loaded.
    await Promise.resolve();
    this.assertFits(this.reservedBytes);
    return load();
  }

  /** Loads a value whose size is not known, once those before it have been counted. */
  async loadInTurn<T>(load: () => T): Promise<T> {
    if (this.isLoading) await new Promise<void>((start) => this.waiting.push(start));
    this.isLoading = true;
    try {
      this.assertFits(this.writtenBytes);
      return await load();
    } finally {
      // The newest goes first, so that what has been loaded is finished with, and freed, before more is.
      setImmediate(() => {
        this.isLoading = this.waiting.length > 0;
        this.waiting.pop()?.();
      });
    }
  }

  /** Counts a value that goes into the response. */
  count<T>(value: T): T {
    if (!this.refusal) this.writtenBytes += jsonBytes(value, this.maxBytes);
    this.assertFits(this.writtenBytes);
    return value;
  }

  /** The last word, before the result is turned into text. Names take room as well, and an alias can be long. */
  refusalOf(result: object): RequestError | null {
    return this.refusal || jsonBytes(result, this.maxBytes) > this.maxBytes ? this.refuse() : null;
  }

  private assertFits(bytes: number): void {
    if (this.refusal || bytes > this.maxBytes) throw this.refuse();
  }

  private refuse(): RequestError {
    return (this.refusal ??= new RequestError(
      'LIMIT_EXCEEDED',
      `The response would be over the limit of ${this.maxMib} MiB (PAWL_MAX_RESPONSE_MIB). Ask for fewer fields, or for ` +
        'a smaller page with "first" and for the next with "after". The subscription runLogs gives a log in pieces.',
    ));
  }
}

const MAY_BE_ESCAPED = /["\\\p{Cc}\p{Cs}]/u;

/** The size of a value as JSON. It stops counting once it is past `enough`. */
function jsonBytes(value: unknown, enough: number): number {
  if (typeof value === 'string')
    return MAY_BE_ESCAPED.test(value)
      ? Buffer.byteLength(JSON.stringify(value))
      : Buffer.byteLength(value) + 2;
  if (typeof value !== 'object' || value === null) return String(value).length;
  let bytes = 1;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    if (typeof key === 'string') bytes += jsonBytes(key, enough) + 1;
    bytes += jsonBytes((value as Record<string, unknown>)[key], enough - bytes) + 1;
    if (bytes > enough) break;
  }
  return Math.max(bytes, 2);
}
