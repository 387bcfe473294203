import { diffLines } from 'diff';
import { stringify } from 'yaml';
import { graphql, type ResultOf } from '../graphql.js';
import { color, plain } from '../terminal.js';
import { describeImpact, type Impact } from './impact-text.js';

export const PLAN = graphql(`fragment Plan on SnapshotPayload {
  digest previousDigest warnings risks { severity category message resource path before after } }`);
export type Plan = ResultOf<typeof PLAN> & { impact?: Impact | null };

const CONTEXT_LINES = 2;
/**
 * Fields that say nothing while they are empty or false. An empty `operations` says a great deal, so it
 * stays.
 */
const QUIET = new Set(
  `approvals constraints execution headers hitl interruptOn models pricing requireAllTools requireSecondKey requiredFor
   requireStructuredOutput safety tools`.split(/\s+/),
);
const PAINT = { HIGH: color.red, MEDIUM: color.yellow, LOW: color.dim };

export const shortDigest = (digest: string | null): string => digest?.slice(0, 12) ?? 'none';

/** Each change under its resource, with its severity and the lines that go and come. */
export function describePlan({ digest, previousDigest, risks, warnings, impact }: Plan): string {
  const lines: string[] = [];
  risks.forEach((risk, index) => {
    if (risk.resource !== risks[index - 1]?.resource)
      lines.push(...(index > 0 ? [''] : []), color.bold(plain(risk.resource)));
    const change = plain(risk.message.slice(risk.resource.length).replace(/^:? |\.$/g, ''));
    lines.push(`  ${PAINT[risk.severity](risk.severity.padEnd(6))}  ${change}`);
    for (const line of changedLines(risk)) lines.push(`          ${line}`);
  });
  const counts = Object.keys(PAINT).map(
    (level) => `${risks.filter(({ severity }) => severity === level).length} ${level}`,
  );
  const summary =
    digest === previousDigest
      ? `No changes. The snapshot stays ${shortDigest(digest)}.`
      : `Snapshot ${shortDigest(previousDigest)} -> ${shortDigest(digest)}: ${counts.join(', ')}.`;
  return [lines.join('\n'), impact && describeImpact(impact), describeWarnings(warnings), summary]
    .filter(Boolean)
    .join('\n\n');
}

export function describeWarnings(warnings: string[]): string {
  return warnings.map((warning) => `${color.yellow('Warning:')} ${plain(warning)}`).join('\n');
}

function changedLines({ before, after, message, path }: Plan['risks'][number]): string[] {
  // The message already holds an entry that a list gains or loses.
  if (/ (gains|loses) \S+$| becomes \w+\.$/.test(message)) return [];
  const [old = '', now = ''] = [before, after].map((value) =>
    asText(path === '' ? withoutDefaults(value) : value),
  );
  const parts = diffLines(old, now, { maxEditLength: 2000 }) ?? [
    { value: old, removed: true, added: false },
    { value: now, removed: false, added: true },
  ];
  return parts.flatMap(({ value, added, removed }, index) => {
    const lines = plain(value).split('\n').slice(0, -1);
    if (added || removed)
      return lines.map((line) => (added ? color.green(`+ ${line}`) : color.red(`- ${line}`)));
    const head = index > 0 ? CONTEXT_LINES : 0;
    const tail = index < parts.length - 1 ? CONTEXT_LINES : 0;
    if (lines.length > head + tail + 1) lines.splice(head, lines.length - head - tail, '...');
    return lines.map((line) => color.dim(`  ${line}`));
  });
}

function withoutDefaults(value: unknown): unknown {
  if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
  return Object.fromEntries(
    Object.entries(value as Record<string, unknown>).flatMap(([key, item]) => {
      // What a user wrote as data is shown as it is.
      const shown = ['schema', 'value'].includes(key) ? item : (withoutDefaults(item) ?? null);
      return QUIET.has(key) && ['false', '[]', '{}'].includes(JSON.stringify(shown)) ? [] : [[key, shown]];
    }),
  );
}

function asText(value: unknown): string {
  if (value === undefined || value === null) return '';
  return typeof value === 'string' ? value.replace(/\n?$/, '\n') : stringify(value, { lineWidth: 0 });
}
