import { Box, Button, Group, Stack, Text } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import type { Pages } from '../api/hooks';
import { BUSY } from '../ui/dialog-form';
import { Loaded } from '../ui/states';
import { Status } from '../ui/status';
import { Dim } from '../ui/text';
import { Time } from '../ui/time';

interface OutcomesProps<Row> {
  pages: Pages<Row>;
  describe: (row: Row) => { status: string; about: ReactNode; note?: ReactNode };
}

/** The firings of a trigger, or the deliveries of a notifier, newest first. */
export function Outcomes<Row extends { id: string; createdAt: string }>({
  pages,
  describe,
}: OutcomesProps<Row>): ReactElement {
  const line = (row: Row): ReactElement => {
    const { status, about, note } = describe(row);
    return (
      <Group key={row.id} role="listitem" align="flex-start" gap="xs" wrap="nowrap">
        <Box w={92}>
          <Status of={status} />
        </Box>
        <Text component="div" size="sm" flex={1} className="prose">
          <div>{about}</div>
          {note && <Dim>{note}</Dim>}
        </Text>
        <Dim>
          <Time at={row.createdAt} />
        </Dim>
      </Group>
    );
  };
  return (
    <Stack gap="xs">
      <Loaded from={pages}>
        {(rows) =>
          rows.length === 0 ? (
            <Dim>There are none yet.</Dim>
          ) : (
            <Stack gap="xs" role="list">
              {rows.map(line)}
            </Stack>
          )
        }
      </Loaded>
      {pages.more && (
        <Button variant="subtle" size="xs" onClick={pages.more.load} {...(pages.more.loading && BUSY)}>
          Load more
        </Button>
      )}
    </Stack>
  );
}
