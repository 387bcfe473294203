import { isRecord, type Json } from '../../platform/index.js';

const QUOTED_LENGTH = 300;

/** The error that an answer, one of its choices or an event of a stream reports, whatever the status was. */
export function errorIn(value: unknown): string | null {
  const error = isRecord(value) && (value.error as Json);
  if (!error) return null;
  return (typeof error === 'string' ? error : JSON.stringify(error)).slice(0, QUOTED_LENGTH);
}

/** A router sends its 200 before it has asked the vendor, so all that it can do about a failure is to describe it. */
export function holdsOnlyError(answer: unknown): boolean {
  const isFilled = (part: unknown): boolean => Array.isArray(part) && part.length > 0;
  return (
    isRecord(answer) &&
    errorIn(answer) !== null &&
    ![answer.choices, answer.content, answer.output, answer.data].some(isFilled)
  );
}
