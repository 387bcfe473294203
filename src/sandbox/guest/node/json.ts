const MAX_DEPTH = 100;

/** Finds what JSON would change or lose in a value, before it is sent. A `toJSON` method is honoured. */
export function findLoss(given: unknown, path: string, depth = 0): string | null {
  const toJson = (given as { toJSON?: unknown } | null | undefined)?.toJSON;
  const value: unknown = typeof toJson === 'function' ? toJson.call(given) : given;
  if (value === null || typeof value === 'string' || typeof value === 'boolean') return null;
  if (typeof value === 'number')
    return Number.isFinite(value) ? null : `${path} is ${value}, which JSON cannot hold.`;
  const kind = Object.prototype.toString.call(value).slice('[object '.length, -1);
  if (kind !== 'Object' && kind !== 'Array') return `${path} is of type ${kind}, which JSON cannot hold.`;
  if (depth >= MAX_DEPTH) return `${path} is nested more than ${MAX_DEPTH} deep, or holds itself.`;
  const parts = Array.isArray(value)
    ? Array.from(value, (item: unknown, index) => [`${path}[${index}]`, item] as const)
    : Object.entries(value as object).flatMap(([key, item]: [string, unknown]) =>
        item === undefined ? [] : [[`${path}.${key}`, item] as const],
      );
  for (const [place, item] of parts) {
    const loss = findLoss(item, place, depth + 1);
    if (loss) return loss;
  }
  return null;
}
