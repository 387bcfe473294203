import { NavLink, Stack, Text } from '@mantine/core';
import type { ReactElement } from 'react';
import { NavLink as RouterLink } from 'react-router';
import { ADMIN_SECTIONS, mayOpen, SECTIONS, type Section } from './sections';
import { useViewer } from './viewer';

export function Navigation({ onNavigate }: { onNavigate: () => void }): ReactElement {
  const viewer = useViewer();
  const { to, isAdmin } = viewer;
  const link = ({ path, label, icon: Icon, Counter }: Section): ReactElement => (
    <NavLink
      key={path}
      component={RouterLink}
      to={to(path)}
      label={label}
      leftSection={<Icon size={16} />}
      rightSection={Counter && <Counter />}
      onClick={onNavigate}
    />
  );
  return (
    <Stack gap={2}>
      {SECTIONS.filter((section) => mayOpen(viewer, section)).map(link)}
      {isAdmin && (
        <>
          <Text size="xs" c="dimmed" fw={500} px="sm" mt="md" mb={2}>
            Admin
          </Text>
          {ADMIN_SECTIONS.map(link)}
        </>
      )}
    </Stack>
  );
}
