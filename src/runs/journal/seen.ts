import type { Json } from '../../platform/index.js';

/** Replaces a track from a position on. Each value is followed by how often it came in a row. */
export type Note = [track: string, from: number, runs: Json[]];

/** One thing that passed between an agent and the gateway. */
export interface Cue {
  /** A call arrived, a stream got so far, an answer or a timer had its turn, or the caller hung up. */
  kind: 'asked' | 'part' | 'heard' | 'left';
  /** A call's number, or the name that the guest gave a timer or a step's end. */
  who: number | string;
  /** Since the cue before, or for `left` since the call arrived. It is 0 only for timers that went together. */
  ms: number;
  bytes?: number;
  /** The step that a timer was set in. */
  step?: string;
  /** For a timer, or the answer after one, that came while the guest was still at work: how long that was waited for. */
  outwaited?: 'brief' | 'live';
  /** The attempt in which it happened, if a later one has saved it again. */
  attempt?: number;
}

/** What a run learned besides answers, since the entry before. It can hold random values, so no API shows it. */
export interface Seen {
  /** The key of this attempt's random streams, encrypted. */
  key?: string;
  notes?: Note[];
  /** Replaces the order from a position on. */
  order?: [from: number, cues: Cue[]];
}
