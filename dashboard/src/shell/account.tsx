import { Group, Text, useComputedColorScheme, useMantineColorScheme } from '@mantine/core';
import { LogOut, Moon, Sun } from 'lucide-react';
import type { ReactElement } from 'react';
import { signOut } from '../api/session';
import { reportFailure } from '../ui/action';
import { IconButton } from '../ui/icon-button';
import { useViewer } from './viewer';

export function Account(): ReactElement {
  const { actor } = useViewer();
  const { setColorScheme } = useMantineColorScheme();
  const other = useComputedColorScheme() === 'dark' ? 'light' : 'dark';
  return (
    <Group gap={2} wrap="nowrap" pl={12}>
      <Text size="sm" c="dimmed" truncate flex={1} title={actor}>
        {actor}
      </Text>
      <IconButton
        icon={other === 'dark' ? Moon : Sun}
        label={`Use the ${other} theme`}
        onClick={() => setColorScheme(other)}
      />
      <IconButton icon={LogOut} label="Sign out" onClick={() => void signOut().catch(reportFailure)} />
    </Group>
  );
}
