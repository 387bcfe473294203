import { Button, Code, Group, Stack, Text } from '@mantine/core';
import { useLayoutEffect, type ReactElement } from 'react';
import { Copy } from './buttons';
import { useDialog } from './dialog';

/** Values that the server tells only once. Nothing but its own button closes their dialog. */
export function ShownOnce({ values }: { values: [label: string, value: string][] }): ReactElement {
  const dialog = useDialog();
  useLayoutEffect(() => dialog.set({ sealed: true }), [dialog]);
  return (
    <Stack>
      <Text size="sm">Copy this now. Pawl will not show it again.</Text>
      {values.map(([label, value], index) => (
        <Stack key={label} gap={4}>
          <Group justify="space-between">
            <Text size="sm" fw={500}>
              {label}
            </Text>
            <Copy value={value} autoFocus={index === 0} />
          </Group>
          <Code p="xs">{value}</Code>
        </Stack>
      ))}
      {/* The second half of a double click on the form's button may land here. */}
      <Button onClick={({ detail }) => detail < 2 && dialog.close()}>Done</Button>
    </Stack>
  );
}
