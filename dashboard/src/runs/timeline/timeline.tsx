import { Chip, Group, SegmentedControl, Text } from '@mantine/core';
import { useDebouncedCallback, useDebouncedValue } from '@mantine/hooks';
import { useCallback, useMemo, useState, type ReactElement } from 'react';
import type { Reading } from '../../api/hooks';
import { useViewer } from '../../shell/viewer';
import { SearchBox, useFilter } from '../../ui/filters';
import { plural } from '../../ui/format';
import { Pane } from '../../ui/layout';
import { Loaded, Problem } from '../../ui/states';
import { Dim, TextLink } from '../../ui/text';
import { Journal } from '../parts/journal';
import { Inspector } from './inspector';
import type { Outline } from './outline';
import { countsOf, isProblem, type Span } from './span';
import { SpanList } from './span-list';
import './timeline.css';
import { useStory } from './use-story';

/** As many as `Run.children` gives. */
const MAX_LISTED_CHILDREN = 1000;
/** A key that is held down passes many rows, and none of them is read or put in the address. */
const SETTLE_MS = 120;

/** What a run did, as a story or as its raw journal. */
export function Timeline({ from }: { from: Reading<Outline | null> }): ReactElement {
  const [view, setView] = useFilter<'journal'>('view');
  const views = (
    <SegmentedControl
      size="xs"
      aria-label="View"
      data={[
        { value: '', label: 'Timeline' },
        { value: 'journal', label: 'Journal' },
      ]}
      value={view ?? ''}
      onChange={setView}
    />
  );
  return (
    <Pane title={view ? 'Journal' : 'Timeline'} actions={views}>
      <Loaded from={from}>
        {(outline) =>
          outline &&
          (view ? <Journal id={outline.id} since={outline.createdAt} /> : <Story outline={outline} />)
        }
      </Loaded>
    </Pane>
  );
}

function Story({ outline }: { outline: Outline }): ReactElement {
  const { to } = useViewer();
  const [search, setSearch] = useState('');
  const [onlyProblems, setOnlyProblems] = useState(false);
  const only = useMemo(() => filterOf(search.toLowerCase(), onlyProblems), [search, onlyProblems]);
  const { lines, spans, scale, toggle, error } = useStory(outline, only);
  const [key, choose] = useChoice();
  const chosen = useMemo(
    () => spans.find((span) => span.key === key) ?? mostTelling(outline, spans),
    [spans, key, outline],
  );
  const index = useMemo(() => lines.findIndex(({ span }) => span.key === chosen?.key), [lines, chosen]);
  const [shown] = useDebouncedValue(chosen, SETTLE_MS, { leading: true });
  const [counts, problems] = useMemo(() => [countsOf(spans), spans.filter(isProblem).length], [spans]);

  if (spans.length === 0)
    return (
      <Text size="sm" c="dimmed" p="var(--cell-padding)">
        It has called no tool or model.
      </Text>
    );
  return (
    <div className="timeline">
      <Group className="timeline-bar" gap="xs">
        <SearchBox label="Find in the timeline" initial={null} onSearch={setSearch} />
        {(problems > 0 || onlyProblems) && (
          <Chip size="xs" color="red" variant="light" checked={onlyProblems} onChange={setOnlyProblems}>
            {plural(problems, 'problem')}
          </Chip>
        )}
        <Dim>{outline.isWhole ? counts : 'Reading the journal…'}</Dim>
        {outline.children.length >= MAX_LISTED_CHILDREN && (
          <TextLink to={`${to('runs')}?parent=${outline.id}`}>All of its children</TextLink>
        )}
      </Group>
      {error && (
        <div className="timeline-bar">
          <Problem error={error} />
        </div>
      )}
      {lines.length > 0 ? (
        <SpanList
          lines={lines}
          scale={scale}
          chosen={index}
          isLive={!outline.finishedAt && outline.isWhole && key === null}
          onChoose={choose}
          onToggle={toggle}
        />
      ) : (
        <Text size="sm" c="dimmed" p="var(--cell-padding)">
          No name or error matches, nor the start of any call or answer. The rest of a long one is not
          searched.
        </Text>
      )}
      {shown && (
        <Inspector key={shown.key} span={shown} spans={spans} since={Date.parse(outline.createdAt)} />
      )}
    </div>
  );
}

/** The span that was chosen. It follows into the address, so that it can be linked to. */
function useChoice(): [key: string | null, choose: (span: Span) => void] {
  const [key, setKey] = useState(() => new URLSearchParams(location.search).get('at'));
  // Through the router, this would cancel a link that was followed meanwhile.
  const linkSoon = useDebouncedCallback((at: string) => {
    const address = new URL(location.href);
    address.searchParams.set('at', at);
    history.replaceState(history.state, '', address);
  }, 3 * SETTLE_MS);
  const choose = useCallback(
    (span: Span) => {
      setKey(span.key);
      linkSoon(span.key);
    },
    [linkSoon],
  );
  return [key, choose];
}

/** What to show until something is chosen: where a failed run went wrong, or else the first turn. */
function mostTelling({ status }: Outline, spans: Span[]): Span | undefined {
  const fault = status === 'FAILED' ? spans.findLast(isProblem) : undefined;
  return fault ?? spans.find(({ kind }) => kind === 'model') ?? spans[0];
}

function filterOf(search: string, onlyProblems: boolean): ((span: Span) => boolean) | undefined {
  if (!search && !onlyProblems) return undefined;
  const textOf = ({ name, about, first, last }: Span): string =>
    [name, about, first?.body, last?.body].join('\n');
  return (span) => (!onlyProblems || isProblem(span)) && textOf(span).toLowerCase().includes(search);
}
