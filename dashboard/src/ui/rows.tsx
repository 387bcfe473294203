import { Anchor, Button, Center, Table, type MantineBreakpoint } from '@mantine/core';
import { useInViewport } from '@mantine/hooks';
import { useWindowVirtualizer } from '@tanstack/react-virtual';
import { useEffect, useLayoutEffect, useRef, useState, type ReactElement, type ReactNode } from 'react';
import { Link } from 'react-router';
import type { Pages } from '../api/hooks';
import { Loaded } from './states';

export interface Column<Row> {
  title: string;
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: number | `${number}%`;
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
  const window = useWindowVirtualizer({
    count: rows.length,
    estimateSize: () => ROW_HEIGHT,
    scrollMargin: top,
    overscan: 20,
    useFlushSync: false,
  });
  if (rows.length === 0) return empty;

  const drawn = window.getVirtualItems();
  const above = (drawn[0]?.start ?? top) - top;
  const below = window.getTotalSize() - ((drawn.at(-1)?.end ?? top) - top);
  return (
    <Table className="rows" layout="fixed" horizontalSpacing={14} aria-rowcount={rows.length + 1}>
      <Table.Thead>
        <Table.Tr>
          {columns.map(({ title, width, right, from }) => (
            <Table.Th key={title} w={width} ta={right ? 'right' : 'left'} visibleFrom={from}>
              {title}
            </Table.Th>
          ))}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody ref={body}>
        {above > 0 && <tr aria-hidden style={{ height: above }} />}
        {drawn.map(({ index }) => {
          const row = rows[index] as Row;
          return (
            <Table.Tr
              key={keyOf(row)}
              ref={window.measureElement}
              data-index={index}
              aria-rowindex={index + 2}
              h={ROW_HEIGHT}
            >
              {columns.map(({ title, cell, right, from }) => (
                <Table.Td key={title} ta={right ? 'right' : 'left'} visibleFrom={from}>
                  {cell(row)}
                </Table.Td>
              ))}
            </Table.Tr>
          );
        })}
        {below > 0 && <tr aria-hidden style={{ height: below }} />}
      </Table.Tbody>
    </Table>
  );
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
