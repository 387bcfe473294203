import { useVirtualizer } from '@tanstack/react-virtual';
import {
  useEffect,
  useEffectEvent,
  useLayoutEffect,
  useRef,
  type KeyboardEvent,
  type ReactElement,
} from 'react';
import { duration } from '../../ui/format';
import type { Line } from './lines';
import type { Span } from './span';
import { ROW_HEIGHT, rowIdOf, SpanRow } from './span-row';
import type { TimeScale } from './time-scale';

const PAGE_ROWS = 10;
const MAX_DRAWN_FOLDS = 50;

interface SpanListProps {
  lines: Line[];
  scale: TimeScale;
  /** The index of the line that the inspector shows, or -1. */
  chosen: number;
  /** Whether a list that is scrolled to its end stays there as it grows. */
  isLive: boolean;
  onChoose: (span: Span) => void;
  onToggle: (line: Line) => void;
}

/** A tree that draws only the rows in view. */
export function SpanList({ lines, scale, chosen, isLive, onChoose, onToggle }: SpanListProps): ReactElement {
  const box = useRef<HTMLDivElement>(null);
  // eslint-disable-next-line react-hooks/incompatible-library -- Nothing here is memoized by the compiler.
  const virtual = useVirtualizer({
    count: lines.length,
    getScrollElement: () => box.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 6,
    useFlushSync: false,
  });
  const drawn = virtual.getVirtualItems();

  const reveal = useEffectEvent(() => chosen >= 0 && virtual.scrollToIndex(chosen));
  const chosenKey = lines[chosen]?.span.key;
  useEffect(() => void reveal(), [chosenKey]);

  const lengthBefore = useRef(lines.length);
  useLayoutEffect(() => {
    const { scrollTop = 0, clientHeight = 0 } = box.current ?? {};
    const wasAtEnd = scrollTop + clientHeight >= (lengthBefore.current - 0.5) * ROW_HEIGHT;
    if (isLive && wasAtEnd && lines.length > lengthBefore.current)
      box.current?.scrollTo(0, lines.length * ROW_HEIGHT);
    lengthBefore.current = lines.length;
  }, [lines.length, isLive]);

  const onKeyDown = (event: KeyboardEvent): void => {
    const line = lines[chosen];
    const wanted = event.altKey || event.metaKey ? undefined : moveOf(event.key, lines, chosen);
    if (wanted === undefined) return;
    event.preventDefault();
    if (wanted === 'toggle') return line && onToggle(line);
    const next = lines[Math.min(Math.max(wanted, 0), lines.length - 1)];
    if (next) onChoose(next.span);
  };

  return (
    <div className="span-list">
      <Axis scale={scale} />
      <div
        ref={box}
        role="tree"
        tabIndex={0}
        aria-label="What the run did"
        aria-activedescendant={drawn.some(({ index }) => index === chosen) ? rowIdOf(chosen) : undefined}
        onKeyDown={onKeyDown}
      >
        <div style={{ height: virtual.getTotalSize() }}>
          {drawn.map(({ index }) => {
            const line = lines[index] as Line;
            return (
              <SpanRow
                key={line.span.key}
                {...{ line, index, scale, onChoose, onToggle }}
                isChosen={index === chosen}
                isAtRest={!virtual.isScrolling}
              />
            );
          })}
        </div>
      </div>
    </div>
  );
}

/** The keys of a tree, as WAI-ARIA has them. */
function moveOf(key: string, lines: Line[], at: number): number | 'toggle' | undefined {
  const { isOpen, depth = 0 } = lines[at] ?? {};
  const parent = (): number => lines.findLastIndex((line, index) => index < at && line.depth < depth);
  if (key === 'ArrowLeft') return isOpen ? 'toggle' : depth > 0 ? parent() : at;
  if (key === 'ArrowRight') return isOpen === false ? 'toggle' : at + Number(isOpen === true);
  if (key === 'Enter' || key === ' ') return isOpen === undefined ? at : 'toggle';
  return {
    ArrowDown: at + 1,
    ArrowUp: at - 1,
    PageDown: at + PAGE_ROWS,
    PageUp: at - PAGE_ROWS,
    Home: 0,
    End: lines.length - 1,
  }[key];
}

function Axis({ scale: { start, end, folds, placeOf } }: { scale: TimeScale }): ReactElement {
  return (
    <div className="span-axis" aria-hidden>
      <div />
      <div className="span-track">
        {folds.slice(0, MAX_DRAWN_FOLDS).map(([from, to]) => (
          <div
            key={from}
            className="span-fold"
            title={`${duration(to - from)} of waiting, drawn shorter`}
            style={{ left: `${placeOf(from) * 100}%`, right: `${(1 - placeOf(to)) * 100}%` }}
          />
        ))}
      </div>
      <div className="span-duration">{duration(end - start)}</div>
    </div>
  );
}
