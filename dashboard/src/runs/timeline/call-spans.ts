import { plural, sentence, shortId } from '../../ui/format';
import { describeEntry, type Entry } from '../parts/journal-entry';
import type { Outline } from './outline';
import { NO_USE, type Span } from './span';

/** A span for each try of a call, each wait for an approval, and each denial, in the order that they began. */
export function callSpans({ id: runId, entries, finishedAt }: Outline): Span[] {
  const spans: Span[] = [];
  const open = new Map<number | undefined, Span>();
  let emitted = 0;

  for (const entry of entries) {
    const { type, detail } = entry;
    if (type === 'STEP') continue;
    const at = Date.parse(entry.createdAt);
    const begun = open.get(detail.call);
    open.delete(detail.call);
    if (begun && type !== 'CALL' && type !== 'APPROVAL') {
      close(begun, entry, at);
      continue;
    }
    // The try before it was lost with its worker.
    if (begun) Object.assign(begun, { state: 'cut', end: at });
    if (type === 'RESULT' || type === 'DECISION') continue;

    // A streamed answer is emitted a few letters at a time.
    const previous = spans.at(-1);
    const isEmit = type === 'CALL' && detail.uses === 'sdk.emit';
    emitted = isEmit ? emitted + 1 : 0;
    if (previous && emitted > 1) {
      Object.assign(previous, { end: at, about: `${plural(emitted, 'value')}, which are under Stream` });
      continue;
    }
    const span = begin(runId, entry, at);
    spans.push(span);
    if (type === 'DENIAL') close(span, entry, at);
    else open.set(detail.call, span);
  }
  if (finishedAt)
    for (const span of open.values()) Object.assign(span, { state: 'cut', end: Date.parse(finishedAt) });
  return spans;
}

function begin(runId: string, first: Entry, start: number): Span {
  const { step, during } = first.detail;
  return {
    key: `${shortId(runId)}-${first.position}`,
    runId,
    ...identify(first),
    state: 'open',
    start,
    end: null,
    first,
    // A vendor's SDK names no step, so its call is placed only if just one was open.
    within: step ?? (during?.length === 1 ? during[0] : undefined),
    use: NO_USE,
    inside: [],
  };
}

function identify(entry: Entry): Pick<Span, 'kind' | 'name' | 'about'> {
  const { uses = '', line } = entry.detail;
  const name = uses.replace(/^(tool|model)\./, '');
  if (entry.type === 'APPROVAL') return { kind: 'wait', name: `Approval of ${name}`, about: entry.body };
  if (/^model(\.|$)/.test(uses)) return { kind: 'model', name, about: '' };
  if (!uses.startsWith('sdk.')) return { kind: 'tool', name, about: line ?? entry.body };
  const { call = name, about, tone } = describeEntry(entry);
  return { kind: tone === 'busy' ? 'wait' : 'member', name: call, about };
}

function close(span: Span, last: Entry, end: number): void {
  const { status, error, interrupted, durationMs = 0, usage, costUsd = 0, decidedBy, comment } = last.detail;
  Object.assign(span, { last, end, start: Math.min(span.start, end - durationMs) });
  span.use = { tokensIn: usage?.input_tokens ?? 0, tokensOut: usage?.output_tokens ?? 0, costUsd };
  if (last.type === 'DECISION') {
    span.state = status === 'APPROVED' || status === 'EDITED' ? 'done' : 'failed';
    span.about = `${sentence(`${status}`)}${decidedBy ? ` by ${decidedBy}` : ''}${comment ? `: ${comment}` : ''}`;
  } else if (error || Number(status) >= 400) {
    span.state = last.type === 'DENIAL' ? 'denied' : 'failed';
    span.about = error?.message ?? `${status} ${last.body}`;
  } else span.state = interrupted ? 'cut' : 'done';
}
