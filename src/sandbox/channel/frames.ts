/** What a frame carries. Those that belong to no stream have the id 0. */
export const Kind = {
  /** A part of the lines on the guest's descriptor 3: the launch and notices one way, its tape and result the other. */
  MESSAGES: 1,
  /** The guest has connected to the gateway. The payload is its own port, and the one that it dialled. */
  OPEN: 2,
  DATA: 3,
  /** The sender will write no more to this stream. */
  END: 4,
  /** Nor will it read any more. */
  CLOSE: 5,
  /** The reader has taken so much, and there is room for that again. */
  CREDIT: 6,
  /** The launcher is waiting for its launch. */
  READY: 7,
  /** From the host it asks whether the guest is at rest. The answer is 1 or 0. */
  REST: 8,
  KILL: 9,
  /** The exit code. It is the last frame. */
  EXIT: 10,
} as const;
export type Kind = (typeof Kind)[keyof typeof Kind];

export interface Frame {
  kind: number;
  id: number;
  payload: Buffer;
}

export const MAX_PAYLOAD_BYTES = 64 * 1024;
/** The kind in one byte, and then the id and the payload's length in four each. */
const HEAD_BYTES = 9;

export function encode({ kind, id, payload }: Frame): Buffer {
  const bytes = Buffer.allocUnsafe(HEAD_BYTES + payload.length);
  bytes.writeUInt8(kind);
  bytes.writeUInt32BE(id, 1);
  bytes.writeUInt32BE(payload.length, 5);
  payload.copy(bytes, HEAD_BYTES);
  return bytes;
}

/** The payload of every frame that carries no bytes of the guest's. */
export function numbers(...values: number[]): Buffer {
  const payload = Buffer.allocUnsafe(4 * values.length);
  values.forEach((value, index) => payload.writeUInt32BE(value, 4 * index));
  return payload;
}

export const numberAt = (payload: Buffer, index = 0): number => payload.readUInt32BE(4 * index);

/** Finds the frames in a stream, however that is cut into chunks. */
export class FrameReader {
  private rest: Buffer = Buffer.alloc(0);

  *read(chunk: Buffer): Generator<Frame> {
    let bytes = this.rest.length > 0 ? Buffer.concat([this.rest, chunk]) : chunk;
    while (bytes.length >= HEAD_BYTES) {
      const length = bytes.readUInt32BE(5);
      if (length > MAX_PAYLOAD_BYTES) throw new Error(`A frame claims ${length} bytes.`);
      const end = HEAD_BYTES + length;
      if (bytes.length < end) break;
      // A copy, so that a few unread bytes cannot keep a whole chunk in memory.
      const payload = Buffer.from(bytes.subarray(HEAD_BYTES, end));
      yield { kind: bytes.readUInt8(), id: bytes.readUInt32BE(1), payload };
      bytes = bytes.subarray(end);
    }
    this.rest = bytes;
  }
}
