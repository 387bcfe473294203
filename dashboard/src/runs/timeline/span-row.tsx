import {
  Bot,
  ChevronRight,
  Database,
  Hourglass,
  Layers,
  Sparkles,
  Wrench,
  type LucideIcon,
} from 'lucide-react';
import { memo, type ReactElement } from 'react';
import { count, dollars, duration } from '../../ui/format';
import { Gist } from '../conversation/model-call';
import type { Line } from './lines';
import { isTimed, type Span, type SpanState, type Use } from './span';
import type { TimeScale } from './time-scale';

export const ROW_HEIGHT = 44;

export const KINDS: Record<Span['kind'], [icon: LucideIcon, name: string]> = {
  model: [Sparkles, 'Model call'],
  tool: [Wrench, 'Tool call'],
  member: [Database, 'SDK call'],
  wait: [Hourglass, 'Wait'],
  step: [Layers, 'Step'],
  run: [Bot, 'Child run'],
};

const STATES: Record<SpanState, string> = {
  open: 'Running',
  done: '',
  failed: 'Failed',
  denied: 'Denied',
  cut: 'Unfinished',
  ahead: 'Not reached',
};

export function StateTag({ span: { kind, state, child, inside } }: { span: Span }): ReactElement | null {
  const isWaiting = kind === 'wait' || child?.status === 'SUSPENDED' || inside.at(-1)?.kind === 'wait';
  const label =
    state === 'open' && isWaiting ? 'Waiting' : child?.status === 'QUEUED' ? 'Queued' : STATES[state];
  return label ? (
    <span className="span-state" data-state={state}>
      {label}
    </span>
  ) : null;
}

export const tokensOf = ({ tokensIn, tokensOut }: Use): string =>
  tokensIn + tokensOut > 0 ? `${count(tokensIn)} → ${count(tokensOut)}` : '';

export const rowIdOf = (index: number): string => `span-${index}`;

interface SpanRowProps {
  line: Line;
  index: number;
  scale: TimeScale;
  isChosen: boolean;
  isAtRest: boolean;
  onChoose: (span: Span) => void;
  onToggle: (line: Line) => void;
}

/** Plain elements, because scrolling makes several in each frame. The list has the focus, and takes the keys. */
export const SpanRow = memo(function SpanRow(props: SpanRowProps): ReactElement {
  const { line, index, scale, isChosen, isAtRest, onChoose, onToggle } = props;
  const { span, depth, isOpen } = line;
  const { kind, state, use, last } = span;
  const [Icon, kindName] = KINDS[kind];
  const end = span.end ?? scale.end;
  const [from, to] = [scale.placeOf(span.start), scale.placeOf(end)];
  return (
    <div
      id={rowIdOf(index)}
      role="treeitem"
      aria-level={depth + 1}
      aria-selected={isChosen}
      aria-expanded={isOpen}
      className="span-row"
      data-kind={kind}
      data-state={state}
      style={{ top: index * ROW_HEIGHT, height: ROW_HEIGHT }}
      onClick={() => onChoose(span)}
    >
      <div className="span-label" style={{ paddingLeft: Math.min(depth, 6) * 14 }}>
        <span className="span-toggle" onClick={() => isOpen === undefined || onToggle(line)}>
          {isOpen !== undefined && <ChevronRight size={14} />}
        </span>
        <span className="span-icon" role="img" aria-label={kindName}>
          <Icon size={13} />
        </span>
        <div className="span-words">
          <div>
            <span className="span-name">{span.name}</span> <StateTag span={span} />{' '}
            <span className="span-use">
              {[tokensOf(use), use.costUsd > 0 && dollars(use.costUsd)].filter(Boolean).join(' · ')}
            </span>
          </div>
          <div className="span-about">
            {kind === 'model' && state === 'done' && last ? (
              <Gist runId={span.runId} answered={last} isWanted={isAtRest} />
            ) : (
              span.about.slice(0, 200)
            )}
          </div>
        </div>
      </div>
      <div className="span-track">
        {Number.isFinite(span.start) && (
          <div className="span-bar" style={{ left: `${from * 100}%`, width: `${(to - from) * 100}%` }} />
        )}
      </div>
      <div className="span-duration">{isTimed(span) && duration(end - span.start)}</div>
    </div>
  );
});
