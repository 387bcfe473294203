import { MIB, sha256 } from '../../platform/index.js';
import { broken } from './chain.js';
import { assemble, differenceOf, type Difference } from './difference.js';
import { EntryType, type Abridgement, type ChainedEntry, type Happening } from './entry.js';

const SHORTEST_BYTES = 512;
const NEARLY_ALL = 0.9;
/** A run may hold several conversations in turn. */
const KEPT = { count: 8, bytes: 8 * MIB };

interface Prompt {
  position: number;
  body: Buffer;
}

/** A body as the database holds it. */
export interface Stored {
  body: Buffer;
  abridgement: Abridgement | null;
}

export const isPrompt = ({ type, detail }: Happening): boolean =>
  type === EntryType.CALL && detail.uses.startsWith('model.');

/** Each turn of a conversation repeats all before it. So a prompt is stored as its difference from an earlier one. */
export class Prompts {
  /** The latest of each conversation, newest first. */
  private kept: Prompt[] = [];
  private recalling?: Promise<void>;

  constructor(
    private readonly earlier: readonly ChainedEntry[],
    private readonly bodyOf: (entry: ChainedEntry) => Promise<Buffer>,
  ) {}

  /** Reads the prompts with which earlier attempts left off. Call it before the first `store`. */
  async recall(): Promise<void> {
    await (this.recalling ??= this.readEarlier().catch((error: unknown) => {
      this.recalling = undefined;
      throw error;
    }));
  }

  store(position: number, body: Buffer): Stored {
    if (body.length < SHORTEST_BYTES) return { body, abridgement: null };
    const closest = this.closestTo(body);
    if (!closest || body.length - closest.own.length < SHORTEST_BYTES / 2) {
      this.keep({ position, body });
      return { body, abridgement: null };
    }
    const { base, pieces, own } = closest;
    // One that holds nearly all of its base goes on from it. Any other only borrows, such as a list of tools.
    this.keep(
      { position, body },
      body.length - own.length > base.body.length * NEARLY_ALL ? base : undefined,
    );
    return {
      body: own,
      abridgement: { base: base.position, pieces, bytes: body.length, digest: sha256(body) },
    };
  }

  private closestTo(body: Buffer): (Difference & { base: Prompt }) | undefined {
    let closest;
    for (const base of this.kept) {
      const difference = differenceOf(base.body, body);
      if (difference.own.length < (closest?.own.length ?? Infinity)) closest = { ...difference, base };
      if (difference.own.length < body.length * (1 - NEARLY_ALL)) break;
    }
    return closest;
  }

  private keep(prompt: Prompt, replaced?: Prompt): void {
    let bytes = 0;
    const others = this.kept.filter((each) => each !== replaced && (bytes += each.body.length) < KEPT.bytes);
    this.kept = [prompt, ...others].slice(0, KEPT.count);
  }

  private async readEarlier(): Promise<void> {
    const bases = new Set(this.earlier.map(({ abridgement }) => abridgement?.base));
    const latest = this.earlier.filter((entry) => isPrompt(entry) && !bases.has(entry.position));
    for (const entry of latest.slice(-KEPT.count))
      this.keep({ position: entry.position, body: await this.bodyOf(entry) });
  }
}

/** `stored` has the entry at that position, and every one that it was abridged against. */
export function wholeBody(stored: ReadonlyMap<number, Stored>, position: number, maxBytes: number): Buffer {
  function* lineage(): Generator<Difference> {
    for (let at = position, before = Infinity; at > 0;) {
      const entry = at < before ? stored.get(at) : undefined;
      if (!entry) throw broken(`Entry ${at} is missing.`);
      yield { own: entry.body, pieces: entry.abridgement?.pieces ?? [entry.body.length] };
      [before, at] = [at, entry.abridgement?.base ?? 0];
    }
  }
  const { abridgement, body } = stored.get(position) ?? {};
  return assemble(lineage(), Math.min(abridgement?.bytes ?? body?.length ?? 0, maxBytes));
}
