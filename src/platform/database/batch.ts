import DataLoader from 'dataloader';

/** Turns the look-ups of one tick into one query. Nothing is cached, so it is safe across requests. */
export function batchBy<Row>(
  keyOf: (row: Row) => string,
  load: (keys: string[]) => Promise<Row[]>,
): (key: string) => Promise<Row | null> {
  const loader = new DataLoader<string, Row | null>(
    async (keys) => {
      const rows = new Map((await load([...new Set(keys)])).map((row) => [keyOf(row), row]));
      return keys.map((key) => rows.get(key) ?? null);
    },
    { cache: false },
  );
  return (key) => loader.load(key);
}

export function batchById<Row extends { id: string }>(
  load: (ids: string[]) => Promise<Row[]>,
): (id: string) => Promise<Row | null> {
  return batchBy((row) => row.id, load);
}
