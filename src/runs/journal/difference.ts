/** A stretch of a text: so many bytes of its own, or a copy of some of its base's. */
export type Piece = number | [from: number, length: number];

/** A text, as what it shares with another and the rest. */
export interface Difference {
  pieces: Piece[];
  own: Buffer;
}

/** At `at` in a text, so many bytes that stand at `from` in another. */
interface Copy {
  at: number;
  from: number;
  length: number;
}

/** A conversation changes by whole messages, or by whole lines within one. */
const CHUNK = /[^]*?(?:\},|\\n|$)/g;
const SHORTEST_COPY = 32;
const MOST_PIECES = 64;

export function differenceOf(base: Buffer, text: Buffer): Difference {
  const start = commonStart(base, text);
  const end = commonEnd(base.subarray(start), text.subarray(start));
  const middle = findCopies(base.subarray(start, base.length - end), text.subarray(start, text.length - end));
  const copies = [
    ...middle.map(({ at, from, length }) => ({ at: at + start, from: from + start, length })),
    { at: text.length - end, from: base.length - end, length: end },
  ];
  const [pieces, own]: [Piece[], Buffer[]] = [[], []];
  let last: Copy = { at: 0, from: 0, length: start };
  for (const { at, from, length } of copies) {
    // The copies on either side of a gap may agree with some of it.
    const gap = text.subarray(last.at + last.length, at);
    const ahead = commonStart(base.subarray(last.from + last.length), gap);
    const behind = commonEnd(base.subarray(0, from), gap.subarray(ahead));
    const rest = gap.subarray(ahead, gap.length - behind);
    pieces.push([last.from, last.length + ahead], rest.length);
    own.push(rest);
    last = { at: at - behind, from: from - behind, length: length + behind };
  }
  pieces.push([last.from, last.length]);
  return { pieces: pieces.filter((piece) => sizeOf(piece) > 0), own: Buffer.concat(own) };
}

/**
 * The first bytes of a text, from its difference, its base's and so on, down to a text that is all its own. No text
 * between the two is put together, so the work grows with the result and the number of steps, not their product.
 */
export function assemble(lineage: Iterable<Difference>, bytes: number): Buffer {
  const text = Buffer.alloc(bytes);
  let wanted: Copy[] = [{ at: 0, from: 0, length: bytes }];
  for (const { pieces, own } of lineage) {
    const deferred: Copy[] = [];
    let [pieceAt, ownAt] = [0, 0];
    for (const piece of pieces) {
      const size = sizeOf(piece);
      for (const { at, from, length } of wanted) {
        const [start, end] = [Math.max(from, pieceAt), Math.min(from + length, pieceAt + size)];
        if (start >= end) continue;
        const [target, offset] = [at + start - from, start - pieceAt];
        if (typeof piece === 'number') own.copy(text, target, ownAt + offset, ownAt + offset + end - start);
        else deferred.push({ at: target, from: piece[0] + offset, length: end - start });
      }
      pieceAt += size;
      if (typeof piece === 'number') ownAt += size;
    }
    wanted = deferred;
    if (wanted.length === 0) break;
  }
  return text;
}

/** Finds what has only moved, as when the oldest messages are dropped. The longest copies are kept. */
function findCopies(base: Buffer, text: Buffer): Copy[] {
  if (Math.min(base.length, text.length) < SHORTEST_COPY) return [];
  const source = base.toString('latin1');
  const places = new Map<string, number>();
  for (const { 0: chunk, index } of source.matchAll(CHUNK))
    if (chunk.length >= SHORTEST_COPY && !places.has(chunk)) places.set(chunk, index);
  const copies: Copy[] = [];
  for (const { 0: chunk, index: at } of text.toString('latin1').matchAll(CHUNK)) {
    const last = copies.at(-1);
    const from = places.get(chunk);
    if (last && last.at + last.length === at && source.startsWith(chunk, last.from + last.length))
      last.length += chunk.length;
    else if (from !== undefined) copies.push({ at, from, length: chunk.length });
  }
  return copies
    .sort((a, b) => b.length - a.length)
    .slice(0, MOST_PIECES / 2)
    .sort((a, b) => a.at - b.at);
}

const sizeOf = (piece: Piece): number => (typeof piece === 'number' ? piece : piece[1]);

const commonStart = (a: Buffer, b: Buffer): number =>
  longest(Math.min(a.length, b.length), (from, to) => a.compare(b, from, to, from, to) === 0);

const commonEnd = (a: Buffer, b: Buffer): number =>
  longest(
    Math.min(a.length, b.length),
    (from, to) => a.compare(b, b.length - to, b.length - from, a.length - to, a.length - from) === 0,
  );

/** The greatest length up to `most` over which two texts agree. Each byte is compared about once. */
function longest(most: number, agree: (from: number, to: number) => boolean): number {
  let [low, high] = [0, most];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if (agree(low, middle)) low = middle;
    else high = middle - 1;
  }
  return low;
}
