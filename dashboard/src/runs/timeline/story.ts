import { shortId } from '../../ui/format';
import { callSpans } from './call-spans';
import type { Child, Outline } from './outline';
import { countsOf, NO_USE, totalOf, withInner, type Span, type SpanState } from './span';

const STATES: Partial<Record<Child['status'], SpanState>> = {
  SUCCEEDED: 'done',
  FAILED: 'failed',
  CANCELLED: 'cut',
};

const stories = new WeakMap<Outline, Span[]>();

/** What one run did: its calls and children, inside the steps that made them. */
export function storyOf(outline: Outline): Span[] {
  const story = stories.get(outline) ?? tell(outline);
  stories.set(outline, story);
  return story;
}

function tell(outline: Outline): Span[] {
  const top: Span[] = [];
  const steps = new Map<string, Span>();
  const inside = (path?: string): Span[] => (path ? stepAt(path).inside : top);
  const stepAt = (path: string): Span => {
    const known = steps.get(path);
    if (known) return known;
    const step = newStep(outline, path);
    steps.set(path, step);
    inside(step.within).push(step);
    return step;
  };

  const children = new Map(outline.children.map((child) => [JSON.stringify(child.id), child]));
  for (const span of callSpans(outline)) {
    const child = span.first?.detail.uses === 'sdk.start' && children.get(span.last?.body ?? '');
    inside(span.within).push(child ? { ...span, ...childSpan(child) } : span);
  }
  for (const last of outline.entries) {
    if (last.type === 'STEP') Object.assign(stepAt(last.detail.step ?? ''), { last, state: 'done' });
  }
  arrange(top);
  return outline.steps.length > 0 ? asWorkflow(outline, steps) : top;
}

function newStep({ id, finishedAt }: Outline, path: string): Span {
  const cut = path.lastIndexOf('/');
  return {
    key: `${shortId(id)}-step-${path}`,
    runId: id,
    kind: 'step',
    name: path
      .slice(cut + 1)
      .replace('#', ' #')
      .replace(/%(25|2F|23)/g, decodeURIComponent),
    about: '',
    state: finishedAt ? 'cut' : 'open',
    start: Infinity,
    end: null,
    within: cut < 0 ? undefined : path.slice(0, cut),
    use: NO_USE,
    inside: [],
  };
}

function childSpan(child: Child): Omit<Span, 'runId' | 'inside'> {
  const { id, step, agent, version, status, error, createdAt, finishedAt, costUsd } = child;
  const code = `${agent?.name}${version ? ` v${version.number}` : ''}`;
  return {
    key: id,
    kind: 'run',
    name: step ?? code,
    about: error?.message ?? (step ? code : `Run ${shortId(id)}`),
    state: STATES[status] ?? 'open',
    start: Date.parse(createdAt),
    end: finishedAt ? Date.parse(finishedAt) : null,
    child,
    use: { ...NO_USE, costUsd },
  };
}

/** Gives each step the extent and the use of what is in it, and puts all in order. */
function arrange(spans: Span[]): void {
  for (const step of spans) {
    if (step.kind !== 'step') continue;
    arrange(step.inside);
    const latest = step.inside.reduce((most, { end }) => Math.max(most, end ?? Infinity), 0);
    const end = step.last ? Date.parse(step.last.createdAt) : latest;
    step.start = step.inside[0]?.start ?? end;
    step.end = end === Infinity ? null : end;
    step.use = totalOf(step.inside);
    step.about = countsOf(withInner(step.inside)) || (step.last?.body ?? '');
  }
  spans.sort((a, b) => a.start - b.start);
}

/** Every step of the workflow, also those that the run has not come to. */
function asWorkflow(outline: Outline, begun: Map<string, Span>): Span[] {
  const { steps, status, error } = outline;
  const children = new Map(outline.children.map((child) => [child.step, child]));
  const latest = steps.findLastIndex(({ id }) => begun.has(id) || children.has(id));
  return steps.map(({ id, uses, agent }, index): Span => {
    const span = { ...(begun.get(id) ?? newStep(outline, id)), about: uses ?? agent ?? '' };
    const child = children.get(id);
    if (child) return { ...span, ...childSpan(child) };
    const blame = `Step "${id}": `;
    if (error?.message.startsWith(blame))
      return { ...span, state: 'failed', about: error.message.slice(blame.length) };
    if (index > latest) return { ...span, state: 'ahead' };
    const isPast =
      index < latest || status === 'SUCCEEDED' || (error !== null && span.inside.at(-1)?.state === 'done');
    return isPast ? { ...span, state: 'done' } : span;
  });
}
