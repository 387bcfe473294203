export interface RunEvent {
  position: number;
  value: unknown;
  replacesFrom: number | null;
}

/** A run's stream as a person reads it: strings run together, and any other value is a line of JSON. */
export interface StreamText {
  text: string;
  /** How many times a lost answer has been taken back. Between those, the text only grows. */
  retractions: number;
  /** The newest value that stands, and through it the earlier ones. */
  last?: Mark;
}

interface Mark {
  position: number;
  /** Where its text ends. */
  end: number;
  endsLine: boolean;
  previous?: Mark;
}

export function addEvent(before: StreamText | null, { position, value, replacesFrom }: RunEvent): StreamText {
  let { text, retractions, last } = before ?? { text: '', retractions: 0 };
  if (replacesFrom !== null) {
    while (last && last.position >= replacesFrom) last = last.previous;
    text = text.slice(0, last?.end ?? 0);
    retractions++;
  }
  const wasEnded = last?.endsLine ?? true;
  const more = typeof value === 'string' ? value : `${wasEnded ? '' : '\n'}${JSON.stringify(value)}\n`;
  text += more;
  const endsLine = more ? more.endsWith('\n') : wasEnded;
  return { text, retractions, last: { position, end: text.length, endsLine, previous: last } };
}
