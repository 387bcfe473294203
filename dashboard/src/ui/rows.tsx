import { Anchor, Button, Center, Table, type MantineBreakpoint, type StyleProp } from '@mantine/core';
import { useInViewport } from '@mantine/hooks';
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import {
  memo,
  useEffect,
  useLayoutEffect,
  useRef,
  useState,
  type ReactElement,
  type ReactNode,
  type Ref,
  type CSSProperties,
} from 'react';
import { Link } from 'react-router';
import type { Pages } from '../api/hooks';
import { Loaded } from './states';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: StyleProp<number | string>;
  right?: boolean;
  /** The narrowest screen that has room for it. */
  from?: MantineBreakpoint;
}

interface RowsProps<Row> {
  rows: Row[];
  keyOf: (row: Row) => string;
  columns: Column<Row>[];
  empty: ReactNode;
}

const ROW_HEIGHT = 45;

/** A table that draws only the rows near the screen, so its length costs nothing. */
export function Rows<Row>({ rows, keyOf, columns, empty }: RowsProps<Row>): ReactNode {
  const body = useRef<HTMLTableSectionElement>(null);
  const [top, setTop] = useState(0);
  useLayoutEffect(() => {
    const observer = new ResizeObserver(() =>
      setTop(Math.round((body.current?.getBoundingClientRect().top ?? 0) + scrollY)),
    );
    observer.observe(document.body);
    return () => observer.disconnect();
  }, []);
  const virtual = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 10,
    useFlushSync: false,
  });
  if (rows.length === 0) return empty;

  const drawn = virtual.getVirtualItems();
  const above = (drawn[0]?.start ?? top) - top;
  const below = virtual.getTotalSize() - ((drawn.at(-1)?.end ?? top) - top);
  return (
    <Table
      className="rows"
      layout="fixed"
      horizontalSpacing="var(--cell-padding)"
      aria-rowcount={rows.length + 1}
    >
      <Table.Thead>
        <Table.Tr>
          {columns.map((column) => (
            <Table.Th key={column.title} w={column.width} {...cellLook(column)}>
              {column.title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody ref={body}>
        {above > 0 && <tr aria-hidden style={{ height: above }} />}
        {drawn.map(({ index }) => {
          const row = rows[index] as Row;
          return (
            <DrawnRow
              key={keyOf(row)}
              row={row}
              index={index}
              columns={columns}
              measure={virtual.measureElement}
            />
          );
        })}
        {below > 0 && <tr aria-hidden style={{ height: below }} />}
      </Table.Tbody>
    </Table>
  );
}

interface DrawnRowProps<Row> {
  row: Row;
  index: number;
  columns: Column<Row>[];
  measure: Ref<HTMLTableRowElement>;
}

function OneRow<Row>({ row, index, columns, measure }: DrawnRowProps<Row>): ReactElement {
  return (
    <tr ref={measure} data-index={index} aria-rowindex={index + 2} style={{ height: ROW_HEIGHT }}>
      {columns.map((column) => (
        <td key={column.title} {...cellLook(column)}>
          {column.cell(row)}
        </td>
      ))}
    </tr>
  );
}

/** Scrolling renders only the rows that it brings in. */
const DrawnRow = memo(OneRow) as typeof OneRow;

function cellLook({ right, from }: Pick<Column<never>, 'right' | 'from'>): {
  className?: string;
  style: CSSProperties;
} {
  return {
    className: from && `mantine-visible-from-${from}`,
    style: { textAlign: right ? 'right' : 'left' },
  };
}

/** Rows that load their next page when their end comes into view. */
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
  const { ref, inViewport } = useInViewport();
  useEffect(() => {
    if (inViewport && !loading) load();
  }, [inViewport, loading, load]);
  return (
    <Center ref={ref} p="xs">
      <Button variant="subtle" size="xs" loading={loading && inViewport} onClick={load}>
        Load more
      </Button>
    </Center>
  );
}

/** Makes its whole row a link. */
export function RowLink({ to, children }: { to: string; children: ReactNode }): ReactElement {
  return (
    <Anchor component={Link} to={to} className="row-link" size="sm" underline="never">
      {children}
    </Anchor>
  );
}

/** Makes its whole row a button. */
export function RowButton({ onClick, children }: { onClick: () => void; children: ReactNode }): ReactElement {
  return (
    <Anchor component="button" onClick={onClick} className="row-link" size="sm" underline="never">
      {children}
    </Anchor>
  );
}

export function TextLink({ to, children }: { to: string; children: ReactNode }): ReactElement {
  return (
    <Anchor component={Link} to={to} inherit>
      {children}
    </Anchor>
  );
}
