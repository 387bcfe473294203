// E2B gives a process's output as text, and drops what is printed while no stream is open. A request with its input may
// arrive twice. So bytes go both ways as lines that say where they belong.

/** How the keeper's command ended. It comes after the last of its bytes. */
export interface Ending {
  ranOutOfMemory: boolean;
  /** The end of what the command printed to stderr. */
  errors: string;
}

/** From the keeper. One with no bytes shows that the stream is alive. */
export interface Output {
  offset: number;
  bytes: Buffer;
  ending?: Ending;
}

/** To the keeper. */
export interface Input {
  offset: number;
  bytes: Buffer;
  /** So much of its output has been taken, and it need not keep that. */
  taken: number;
  /** It is to send again what comes after that. */
  rewind: boolean;
}

export const HEARTBEAT_MS = 2000;
/** The most that the keeper sends ahead of what has been taken. */
export const WINDOW_BYTES = 4 * 1024 * 1024;

/** No other character of a line is a `#`, so the rest of one that a new stream begins in is never taken for a whole one. */
const OUTPUT = /^#(\d+) (\S*) (\S*)$/;

export function writeOutput({ offset, bytes, ending }: Output): string {
  const described = Buffer.from(ending ? JSON.stringify(ending) : '');
  return `#${offset} ${described.toString('base64')} ${bytes.toString('base64')}\n`;
}

export function readOutput(line: string): Output | null {
  const [, offset, ending, bytes = ''] = OUTPUT.exec(line) ?? [];
  if (!offset) return null;
  return {
    offset: Number(offset),
    bytes: Buffer.from(bytes, 'base64'),
    ending: ending ? (JSON.parse(Buffer.from(ending, 'base64').toString()) as Ending) : undefined,
  };
}

export const writeInput = ({ offset, taken, rewind, bytes }: Input): string =>
  `${offset} ${taken} ${Number(rewind)} ${bytes.toString('base64')}\n`;

export function readInput(line: string): Input {
  const [offset, taken, rewind, bytes = ''] = line.split(' ');
  return {
    offset: Number(offset),
    taken: Number(taken),
    rewind: rewind === '1',
    bytes: Buffer.from(bytes, 'base64'),
  };
}
