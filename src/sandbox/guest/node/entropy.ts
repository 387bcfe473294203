// Random values that a resumed run draws again. Each place has a stream of its own: SHAKE-256 of a key, the place and
// the position. The tape says which attempt's key a draw was made with, so whatever no earlier attempt journaled is
// drawn with a fresh one.
import { builtin } from './channel.js';
import { currentScope, placeOfCallTo, type Place, type Scope } from './places.js';
import { flushEagerly, RANDOM, tape, track } from './tape.js';

/** A scope's first numbers are drawn by place, and the others in blocks, to keep long loops quick. */
const DRAWS_BY_PLACE = 1000;
const BLOCK = 4096;
/** A warm sandbox loads its packages before it has a run. It draws with a key of its own until then. */
const BEFORE_LAUNCH = 0;

const crypto = builtin('node:crypto');
const { createHash, randomFillSync: fillFromKernel, randomInt: kernelInt } = crypto;

type Callee = (...args: never[]) => unknown;
type Done = (error: Error | null, value: unknown) => void;

let loadingKey: string | undefined;

function keyOf(attempt: number): string | undefined {
  if (attempt !== BEFORE_LAUNCH) return tape.opening?.keys[attempt];
  return (loadingKey ??= [1, 2, 3, 4].map(() => track('key').next(() => kernelInt(2 ** 47))).join());
}

function draw(size: number, { name, owner }: Place): Buffer {
  if (owner === 'node') return fillFromKernel(Buffer.alloc(size));
  const stream = track(RANDOM + name);
  const key = keyOf(stream.next(() => tape.opening?.attempt ?? BEFORE_LAUNCH));
  if (owner === 'agent') flushEagerly();
  return createHash('shake256', { outputLength: size }).update(`${key} ${name} ${stream.position}`).digest();
}

/** Packages' draws are told apart by what they ask for. */
function drawFor(callee: Callee, size: number): Buffer {
  const { name, owner } = placeOfCallTo(callee);
  return draw(size, { name: `${name}.${callee.name}.${size}`, owner });
}

const fractionAt = (bytes: Buffer, at: number): number =>
  (bytes.readUInt32LE(at) * 2 ** 21 + (bytes.readUInt32LE(at + 4) >>> 11)) / 2 ** 53;

export function patchEntropy(): void {
  patchMath();
  patchCrypto();
}

function patchMath(): void {
  const draws = new WeakMap<Scope, { count: number; block?: Buffer }>();
  Math.random = function random(): number {
    const scope = currentScope();
    const own = draws.get(scope) ?? draws.set(scope, { count: 0 }).get(scope)!;
    const index = own.count++ - DRAWS_BY_PLACE;
    if (index < 0) return fractionAt(drawFor(random, 8), 0);
    if (index % BLOCK === 0) own.block = draw(8 * BLOCK, { name: `${scope.name}.block`, owner: 'package' });
    return fractionAt(own.block!, 8 * (index % BLOCK));
  };
}

/** Node's own functions go first, so that they refuse what they always did. What they made is then overwritten. */
function patchCrypto(): void {
  const real = { ...crypto };
  const web = Object.getPrototypeOf(crypto.webcrypto) as typeof crypto.webcrypto;
  const realValues = web.getRandomValues.bind(crypto.webcrypto);

  function overwrite(
    callee: Callee,
    target: ArrayBufferLike | ArrayBufferView,
    start = 0,
    count?: number,
  ): void {
    const unit = (target as Partial<Uint8Array>).BYTES_PER_ELEMENT ?? 1;
    const whole = ArrayBuffer.isView(target)
      ? Buffer.from(target.buffer, target.byteOffset, target.byteLength)
      : Buffer.from(target);
    const part = whole.subarray(start * unit, count === undefined ? undefined : (start + count) * unit);
    drawFor(callee, part.length).copy(part);
  }
  const answer = <Value>(value: Value, done?: Done): Value | undefined =>
    done ? void setImmediate(done, null, value) : value;

  function randomBytes(size: number, done?: Done): Buffer | undefined {
    return answer(drawFor(randomBytes, real.randomBytes(size).length), done);
  }
  function randomFillSync(target: NodeJS.ArrayBufferView, start?: number, count?: number): unknown {
    overwrite(randomFillSync, real.randomFillSync(target, start, count), start, count);
    return target;
  }
  function randomFill(target: NodeJS.ArrayBufferView, ...rest: unknown[]): void {
    const done = rest.pop() as Done;
    const [start, count] = rest as number[];
    overwrite(randomFill, real.randomFillSync(target, start, count), start, count);
    setImmediate(done, null, target);
  }
  function getRandomValues(target: Uint8Array): Uint8Array {
    overwrite(getRandomValues, realValues(target));
    return target;
  }
  function randomInt(...args: unknown[]): number | undefined {
    const done = typeof args.at(-1) === 'function' ? (args.pop() as Done) : undefined;
    const [min, max] = (args[1] === undefined ? [0, args[0]] : args) as [number, number];
    real.randomInt(min, max);
    // With 128 bits for a range of at most 48, no value is measurably likelier than another.
    const drawn = BigInt(`0x${drawFor(randomInt, 16).toString('hex')}`);
    return answer(min + Number(drawn % BigInt(max - min)), done);
  }
  function randomUUID(): string {
    const bytes = drawFor(randomUUID, 16);
    bytes[6] = (bytes[6]! & 0x0f) | 0x40;
    bytes[8] = (bytes[8]! & 0x3f) | 0x80;
    return bytes.toString('hex').replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
  }

  // `crypto.getRandomValues` cannot be replaced, and calls this one.
  Object.assign(web, { getRandomValues, randomUUID });
  Object.assign(crypto, { randomBytes, randomFill, randomFillSync, randomInt, randomUUID });
}
