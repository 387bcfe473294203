import { ActionIcon, Stack, Text } from '@mantine/core';
import { ChevronRight } from 'lucide-react';
import type { ReactElement } from 'react';
import type { Column } from './columns';
import { openDialog, useDialog } from './dialog';
import { NONE } from './format';

interface Props<Row> {
  row: Row;
  columns: Column<Row>[];
}

/** For a screen that has no room for all of a row. */
export function RowDetailsButton<Row>(props: Props<Row>): ReactElement {
  const open = (): void => void openDialog({ title: 'Details', children: <RowDetails {...props} /> });
  return (
    <ActionIcon variant="subtle" color="gray" aria-label="Show the whole row" onClick={open}>
      <ChevronRight size={16} />
    </ActionIcon>
  );
}

function RowDetails<Row>({ row, columns }: Props<Row>): ReactElement {
  const { close } = useDialog();
  return (
    // It shows the row as it was, so it gives way to whatever one of the row's controls does.
    <Stack
      component="dl"
      className="row-details"
      gap="sm"
      m={0}
      onClick={({ target }) => (target as Element).closest('a, button') && close()}
    >
      {columns.map(({ title, look, cell }) => (
        <div key={title}>
          <Text component="dt" c="dimmed" size="xs" mb={2}>
            {title}
          </Text>
          <Text component="dd" size="sm" m={0}>
            <div className={look === 'dim' ? undefined : look}>{cell(row) ?? NONE}</div>
          </Text>
        </div>
      ))}
    </Stack>
  );
}
