import { sha256 } from '../../platform/index.js';

/** A time of day, with its date if it has one, or a Unix time in seconds or finer. */
const CLOCK_TIME =
  /(\d{4}-\d\d-\d\d[T ])?\b\d\d?:\d\d(:\d\d([.,]\d+)?)?|\d{4}-\d\d-\d\dT[\d:.]+|\b[12]\d{9}(\d{3}){0,3}(\.\d+)?\b/g;

/** The text without what differs only because it was written at another time. */
export const withoutTimes = (text: string): string => text.replace(CLOCK_TIME, '<time>');

export const keyOf = (text: string): string => sha256(text).slice(0, 32);
