import type { Answers, Override } from './action';

/** Offered once the server has shown what someone else has changed. */
export const OVERWRITE: Override = {
  name: 'overwrite',
  label: 'Replace their change with mine',
  after: ({ code, field }) => code === 'EDIT_CONFLICT' && field !== 'id',
};

/**
 * What a form sends to create a thing, or else to edit the one that it began with. An edit sends only the fields that
 * differ, and what they were, so it is refused only where it overlaps someone else's. `standIns` are the fields
 * that change along with a hidden value which the edit replaces.
 */
export function editOf<Fields extends object>(
  before: { id: string } | undefined,
  answers: Answers,
  fields: Fields,
  standIns: string[] = [],
): Partial<Fields> & { create?: true; expected?: object } {
  if (!before) return { ...fields, create: true };
  const old = new Map<string, unknown>(Object.entries(before));
  const changes = Object.entries(fields).filter(
    ([name, value]) => JSON.stringify(value ?? null) !== JSON.stringify(old.get(name) ?? null),
  );
  const read = answers.checked(OVERWRITE.name)
    ? []
    : [...changes.map(([name]) => name), ...standIns].map((name) => [name, old.get(name) ?? null] as const);
  return {
    ...(Object.fromEntries(changes) as Partial<Fields>),
    expected: { id: before.id, ...Object.fromEntries(read) },
  };
}
