import { canonicalJson } from './digest.js';
import { DomainError, throwFaults } from './errors.js';

/** What a change expects to find. With neither part, it takes whatever is there. */
export interface Expectation {
  /** Nothing has the name yet. */
  create?: boolean | null;
  /** These fields have these values. Others may have changed, so two edits that do not overlap are both kept. */
  expected?: unknown;
}

export const CREATE_DOC = 'Refuses with NAME_TAKEN if there is one of this name already.';
export const EXPECTED_DOC =
  'Some of its fields, with the values that you last read. Refuses with EDIT_CONFLICT if any differs, or it is gone.';

const SHOWN_CHARACTERS = 300;

/** `found` has the fields as the API names them, and is null if there is no such thing. */
export function assertAsExpected(
  label: string,
  { create, expected }: Expectation,
  found: object | null,
): void {
  if (create && found)
    throw new DomainError(
      'NAME_TAKEN',
      `There is a ${label} already. Pick another name, or change that one.`,
      {
        field: 'name',
      },
    );
  if (expected === undefined || expected === null) return;
  if (typeof expected !== 'object' || Array.isArray(expected))
    throw new DomainError('INVALID_INPUT', 'expected must be a JSON object.', { field: 'expected' });

  const fields = new Map<string, unknown>(Object.entries(JSON.parse(JSON.stringify(found ?? {})) as object));
  if (!found || ('id' in expected && expected.id !== fields.get('id')))
    throw new DomainError('EDIT_CONFLICT', `The ${label} that you read has been deleted since.`, {
      field: 'id',
    });
  throwFaults(
    Object.entries(expected).flatMap(([field, value]) => {
      if (!fields.has(field))
        return {
          code: 'INVALID_INPUT',
          message: `expected takes only: ${[...fields.keys()].join(', ')}.`,
          field: 'expected',
        };
      const now = canonicalJson(fields.get(field));
      if (now === canonicalJson(value)) return [];
      const shown = now.length > SHOWN_CHARACTERS ? `${now.slice(0, SHOWN_CHARACTERS)}…` : now;
      return {
        code: 'EDIT_CONFLICT',
        message: `Someone has changed the ${label} since you read it: ${field} is now ${shown}.`,
        field,
      };
    }),
  );
}
