import { Box, Group, Stack, Text } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { Status } from '../ui/status';
import { Dim } from '../ui/text';
import { Time } from '../ui/time';

interface Outcome {
  id: string;
  status: string;
  about: ReactNode;
  createdAt: string;
}

/** The latest firings of a trigger, or deliveries of a notifier. */
export function Outcomes({ of }: { of: Outcome[] }): ReactElement {
  if (of.length === 0) return <Dim>There are none yet.</Dim>;
  return (
    <Stack gap="xs">
      {of.map(({ id, status, about, createdAt }) => (
        <Group key={id} wrap="nowrap" align="flex-start">
          <Box w={100}>
            <Status of={status} />
          </Box>
          <Text size="sm" flex={1}>
            {about}
          </Text>
          <Dim>
            <Time at={createdAt} />
          </Dim>
        </Group>
      ))}
    </Stack>
  );
}
