import { useInterval } from '@mantine/hooks';
import { useQueries, type UseQueryResult } from '@tanstack/react-query';
import { useCallback, useEffect, useMemo, useState } from 'react';
import { linesOf, type Line } from './lines';
import { outlineOf, type Outline } from './outline';
import { withInner, type Span } from './span';
import { storyOf } from './story';
import { timeScale, type Stretch, type TimeScale } from './time-scale';

/** A run with no more children than this shows their work at once. */
const FEW_CHILDREN = 8;
const TICK_MS = 500;

interface Story {
  lines: Line[];
  /** Those of the run and of its open children, whether they are listed or not. */
  spans: Span[];
  scale: TimeScale;
  toggle: (line: Line) => void;
  error?: Error;
}

const combine = (results: UseQueryResult<Outline | null>[]): { outlines: Outline[]; error?: Error } => ({
  outlines: results.flatMap(({ data }) => data ?? []),
  error: results.find(({ error }) => error)?.error ?? undefined,
});

/** A run's story, with those of the children that are open. */
export function useStory(outline: Outline, only?: (span: Span) => boolean): Story {
  const [toggled, setToggled] = useState<ReadonlyMap<string, { isOpen: boolean; span: Span }>>(new Map());
  const openChildren = useMemo(() => {
    const open = new Set(outline.children.length <= FEW_CHILDREN ? outline.children.map(({ id }) => id) : []);
    for (const [key, { isOpen, span }] of toggled) if (span.child) open[isOpen ? 'add' : 'delete'](key);
    return open;
  }, [outline.children, toggled]);
  const { outlines, error } = useQueries({ queries: [...openChildren].map(outlineOf), combine });
  const stories = useMemo(() => new Map(outlines.map((each) => [each.id, storyOf(each)])), [outlines]);

  const lines = useMemo(
    () =>
      linesOf(storyOf(outline), {
        insideOf: ({ key, inside }) => stories.get(key) ?? inside,
        isOpen: ({ key, child }) => (child ? openChildren.has(key) : (toggled.get(key)?.isOpen ?? true)),
        only,
      }),
    [outline, stories, openChildren, toggled, only],
  );
  const spans = useMemo(() => [storyOf(outline), ...stories.values()].flatMap(withInner), [outline, stories]);
  const now = useNow(!outline.finishedAt);
  const scale = useMemo(() => scaleOf(spans, stories, now), [spans, stories, now]);
  const toggle = useCallback(
    ({ span, isOpen }: Line) =>
      setToggled((before) => new Map(before).set(span.key, { isOpen: !isOpen, span })),
    [],
  );
  return { lines, spans, scale, toggle, error };
}

function useNow(isTicking: boolean): number {
  const [now, setNow] = useState(Date.now);
  const { start, stop } = useInterval(() => setNow(Date.now()), TICK_MS);
  useEffect(() => {
    if (isTicking) start();
    return stop;
  }, [isTicking, start, stop]);
  return now;
}

/** From the first span to the last, since a slow start would otherwise take most of the room. */
function scaleOf(spans: Span[], told: Map<string, unknown>, now: number): TimeScale {
  const begun = spans.filter(({ start }) => Number.isFinite(start));
  // The browser's clock may be behind the server's.
  const end = begun.reduce((most, span) => Math.max(most, span.end ?? now, span.start), 0);
  const start = begun.reduce((least, span) => Math.min(least, span.start), end);
  const stretches = (holds: (span: Span) => boolean): Stretch[] =>
    begun.filter(holds).map((span) => [span.start, span.end ?? end]);
  return timeScale(
    [start, end],
    stretches(({ kind, key }) => kind === 'model' || kind === 'tool' || (kind === 'run' && !told.has(key))),
    // While it waits for a child, the child is at work.
    stretches(({ kind, first }) => kind === 'wait' && first?.detail.uses !== 'sdk.result'),
  );
}
