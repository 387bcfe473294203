export const NONE = '–';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat('en', { style: 'narrow' });
const exact = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'long' });
const UNITS = [
  ['year', 31_536_000],
  ['month', 2_592_000],
  ['day', 86_400],
  ['hour', 3600],
  ['minute', 60],
] as const;

export const count = (value: number): string =>
  value < 10_000 ? value.toLocaleString('en') : compact.format(value);

export const plural = (value: number, noun: string): string =>
  `${count(value)} ${noun}${value === 1 ? '' : 's'}`;

export function percent(rate: number | null): string {
  if (rate === null) return NONE;
  return rate > 0 && rate < 0.001 ? '<0.1%' : `${Number((rate * 100).toFixed(1))}%`;
}

/** A model call can cost a fraction of a cent, which must not read as free. */
export function dollars(usd: number): string {
  const digits = usd > 0 && usd < 0.01 ? { maximumSignificantDigits: 2 } : {};
  return usd.toLocaleString('en', { style: 'currency', currency: 'USD', ...digits });
}

export function size(bytes: number): string {
  const power = Math.min(Math.floor(Math.log2(bytes || 1) / 10), 3);
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB'][power]}`;
}

export function duration(ms: number | null): string {
  if (ms === null) return NONE;
  if (ms < 999.5) return `${Math.round(ms)} ms`;
  if (ms < 59_950) return `${Number((ms / 1000).toFixed(1))} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes}m ${seconds % 60}s`;
  const hours = Math.floor(minutes / 60);
  return hours < 48 ? `${hours}h ${minutes % 60}m` : `${Math.floor(hours / 24)}d ${hours % 24}h`;
}

export function between(start: string | null, end: string | null): string {
  return duration(start && end ? Date.parse(end) - Date.parse(start) : null);
}

export function fromNow(time: string, now: number): string {
  const seconds = (Date.parse(time) - now) / 1000;
  const found = UNITS.find(([, length]) => Math.abs(seconds) >= length);
  if (found) return relative.format(Math.trunc(seconds / found[1]), found[0]);
  return seconds > 5 ? 'in <1m' : 'just now';
}

export const exactTime = (time: string): string => exact.format(new Date(time));

/** `DEPLOY_FAILED` and `version.rolledBack` become "Deploy failed" and "Version rolled back". */
export function sentence(name: string): string {
  const words = name
    .replace(/([a-z])([A-Z])/g, '$1 $2')
    .replace(/[._]/g, ' ')
    .toLowerCase();
  return words.charAt(0).toUpperCase() + words.slice(1);
}

export const pretty = (value: unknown): string => JSON.stringify(value ?? null, null, 2);

/** An object on one line, for a glance: `version: 3 · note: Fix the prompt`. */
export function summary(value: unknown): string {
  const text = (each: unknown): string =>
    Array.isArray(each) ? each.map(text).join(', ') : typeof each === 'string' ? each : JSON.stringify(each);
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return text(value);
  const entries = Object.entries(value).filter(([, each]) => each !== null);
  return entries
    .map(([key, each]) => `${key}: ${text(each)}`)
    .join(' · ')
    .replace(/\b[0-9a-f]{64}\b/g, shortDigest)
    .slice(0, 500);
}

/** Ids start with their time, so their ends are what tells them apart. */
export const shortId = (id: string): string => id.slice(-8);
export const shortDigest = (digest: string): string => digest.slice(0, 12);
