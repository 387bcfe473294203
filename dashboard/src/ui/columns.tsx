import type { MantineBreakpoint, StyleProp } from '@mantine/core';
import type { ReactNode } from 'react';
import { Cluster } from './text';
import { Time } from './time';

export interface Column<Row> {
  title: string;
  /** Text stays on one line, and shows the rest under the pointer. */
  cell: (row: Row) => ReactNode;
  /** Columns without one share what is left. */
  width?: StyleProp<number | string>;
  look?: 'dim' | 'mono' | 'strong';
  right?: boolean;
  /** The narrowest screen that has room for it. */
  from?: MantineBreakpoint;
}

export function timeColumn<Row>(
  title: string,
  at: (row: Row) => string | null | undefined,
  from?: MantineBreakpoint,
): Column<Row> {
  const cell = (row: Row): ReactNode => <Time at={at(row)} />;
  return { title, width: { base: 84, xs: 100 }, look: 'dim', right: true, from, cell };
}

export function actorColumn<Row>(title: string, cell: (row: Row) => string | null): Column<Row> {
  return { title, width: 170, look: 'dim', from: 'lg', cell };
}

export function actionsColumn<Row>(width: Column<Row>['width'], buttons: Column<Row>['cell']): Column<Row> {
  return { title: 'Actions', width, right: true, cell: (row) => <Cluster>{buttons(row)}</Cluster> };
}
