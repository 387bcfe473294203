/** The fields that differ from what a form began with. Sending the others would undo an edit made since then. */
export function changed<Fields extends object>(before: object | undefined, fields: Fields): Partial<Fields> {
  const old = new Map<string, unknown>(Object.entries(before ?? {}));
  const differs = ([name, value]: [string, unknown]): boolean =>
    JSON.stringify(value ?? null) !== JSON.stringify(old.get(name) ?? null);
  return Object.fromEntries(Object.entries(fields).filter(differs)) as Partial<Fields>;
}
