import { Button, Center, Table } from '@mantine/core';
import { useInViewport } from '@mantine/hooks';
import { useWindowVirtualizer, windowScroll, type Range, type VirtualItem } from '@tanstack/react-virtual';
import {
  memo,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
  type Ref,
} from 'react';
import { useLocation } from 'react-router';
import type { Pages } from '../api/hooks';
import type { Column } from './columns';
import { RowDetailsButton } from './row-details';
import './rows.css';
import { Loaded } from './states';

interface BodyProps<Row> {
  rows: Row[];
  keyOf: (row: Row) => string;
  columns: Column<Row>[];
}
type RowsProps<Row> = BodyProps<Row> & { empty?: ReactNode };

const ROW_HEIGHT = 45;
const BLOCK = 5;

/** Any change to the table costs a layout and a paint of all of it, so both its ends move together, a block at a time. */
function inBlocks({ startIndex, endIndex, count }: Range): number[] {
  const block = Math.floor(startIndex / BLOCK);
  const first = Math.max(block - 1, 0) * BLOCK;
  const end = (block + Math.ceil((endIndex - startIndex) / BLOCK) + 2) * BLOCK;
  return Array.from({ length: Math.min(end, count) - first }, (_, index) => first + index);
}

const placeOf = ({ right, from }: Column<never>): string =>
  `${right ? 'right' : ''} ${from ? `mantine-visible-from-${from}` : ''}`;

const BREAKPOINTS = ['xl', 'lg', 'md', 'sm'];

/** A row can be opened on any screen that hides one of its columns, or is narrow enough to cut its text. */
const placeOfDetails = (columns: Column<never>[]): string =>
  `details mantine-hidden-from-${BREAKPOINTS.find((width) => columns.some(({ from }) => from === width)) ?? 'sm'}`;

/** A table that draws only the rows near the screen, so its length costs nothing. */
export function Rows<Row>({ empty, ...body }: RowsProps<Row>): ReactNode {
  if (body.rows.length === 0) return empty;
  return (
    <Table className="rows" layout="fixed" aria-rowcount={body.rows.length + 1}>
      <thead>
        <tr aria-rowindex={1}>
          {body.columns.map((column) => (
            <Table.Th key={column.title} w={column.width} className={placeOf(column)}>
              {column.title}
            </Table.Th>
          ))}
          <td className={placeOfDetails(body.columns)} />
        </tr>
      </thead>
      <Body {...body} />
    </Table>
  );
}

/** The heights that each table's rows had, so that Back returns to the same row. */
const measured = new Map<string, VirtualItem[]>();

function Body<Row>({ rows, keyOf, columns }: BodyProps<Row>): ReactElement {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() =>
      setTop(Math.round((body.current?.getBoundingClientRect().top ?? 0) + scrollY)),
    );
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const table = `${useLocation().pathname} ${columns[0]?.title}`;
  const virtual = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    rangeExtractor: inBlocks,
    useFlushSync: false,
    initialMeasurementsCache: measured.get(table) ?? [],
    // As it mounts, it would scroll to where the page before was, and undo the router's work.
    scrollToFn: (offset, options, instance) => options.adjustments && windowScroll(offset, options, instance),
  });
  useEffect(() => () => void measured.set(table, virtual.takeSnapshot()), [table, virtual]);

  const drawn = virtual.getVirtualItems();
  const above = (drawn[0]?.start ?? top) - top;
  const below = virtual.getTotalSize() - ((drawn.at(-1)?.end ?? top) - top);
  return (
    <tbody ref={body}>
      {above > 0 && <tr aria-hidden style={{ height: above }} />}
      {drawn.map(({ index }) => {
        const row = rows[index] as Row;
        return (
          <DrawnRow key={keyOf(row)} row={row} index={index} columns={columns} ref={virtual.measureElement} />
        );
      })}
      {below > 0 && <tr aria-hidden style={{ height: below }} />}
    </tbody>
  );
}

interface RowProps<Row> {
  row: Row;
  index: number;
  columns: Column<Row>[];
  ref: Ref<HTMLTableRowElement>;
}

function OneRow<Row>({ row, index, columns, ref }: RowProps<Row>): ReactElement {
  return (
    <tr ref={ref} data-index={index} aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
      {columns.map((column) => {
        const content = column.cell(row);
        return (
          <td
            key={column.title}
            className={`${column.look ?? ''} ${placeOf(column)}`}
            title={typeof content === 'string' && !column.right ? content : undefined}
          >
            {content}
          </td>
        );
      })}
      <td className={placeOfDetails(columns)}>
        <RowDetailsButton row={row} columns={columns} />
      </td>
    </tr>
  );
}

/** Scrolling renders only the rows that it brings in. */
const DrawnRow = memo(OneRow) as typeof OneRow;

/** Rows that load their next page when their end comes near. */
export function PagedRows<Row>({
  pages,
  ...props
}: { pages: Pages<Row> } & Omit<RowsProps<Row>, 'rows'>): ReactElement {
  return (
    <Loaded from={pages}>
      {(rows) => (
        <>
          <Rows rows={rows} {...props} />
          {pages.more && !pages.error && <More key={rows.length} {...pages.more} />}
        </>
      )}
    </Loaded>
  );
}

function More({ load, loading }: NonNullable<Pages<unknown>['more']>): ReactElement {
  const { ref, inViewport: isNear } = useInViewport();
  useEffect(() => {
    if (isNear && !loading) load();
  }, [isNear, loading, load]);
  return (
    <Center p="xs" pos="relative">
      <div ref={ref} className="rows-end" />
      <Button variant="subtle" size="xs" loading={loading && isNear} onClick={load}>
        Load more
      </Button>
    </Center>
  );
}
