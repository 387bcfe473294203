import {
  Anchor,
  Box,
  Group,
  Paper,
  SimpleGrid,
  Stack,
  Text,
  Title,
  type SimpleGridProps,
} from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { Link } from 'react-router';
import { Dim } from './text';

interface PageProps {
  title: string;
  parent?: { label: string; to: string };
  badges?: ReactNode;
  about?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, parent, badges, about, actions, children }: PageProps): ReactElement {
  return (
    <Stack maw={1400} mx="auto">
      <title>{`${title} · Pawl`}</title>
      <Group justify="space-between" align="flex-start" gap="sm">
        <Box flex="1 1 280px" miw={0}>
          <Group gap="xs" mih={36}>
            {parent && (
              <Text component="div" size="xl" c="dimmed">
                <Anchor component={Link} to={parent.to} inherit c="dimmed" mr="xs">
                  {parent.label}
                </Anchor>
                /
              </Text>
            )}
            <Title style={{ overflowWrap: 'anywhere' }}>{title}</Title>
            {badges}
          </Group>
          {about && <Dim>{about}</Dim>}
        </Box>
        <Group gap="xs">{actions}</Group>
      </Group>
      {children}
    </Stack>
  );
}

export function Pane({
  title,
  label = title,
  actions,
  children,
}: {
  title?: string;
  /** For a screen reader, where several panes have one title. */
  label?: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactElement {
  return (
    <Paper component="section" aria-label={label} miw={0} style={{ overflow: 'clip' }}>
      {(title || actions) && (
        <Group className="pane-title" justify="space-between" gap="xs">
          {title && <Title order={2}>{title}</Title>}
          {actions}
        </Group>
      )}
      {children}
    </Paper>
  );
}

/** Labelled values. One that is null, undefined or false is left out. */
export function Facts({
  of,
  cols,
}: {
  of: Record<string, ReactNode>;
  cols?: SimpleGridProps['cols'];
}): ReactElement {
  const known = Object.entries(of).filter(
    ([, value]) => value !== null && value !== undefined && value !== false,
  );
  return (
    <SimpleGrid
      component="dl"
      cols={cols ?? { base: 2, sm: 3, lg: Math.min(known.length, 8) }}
      m={0}
      p="var(--cell-padding)"
    >
      {known.map(([label, value]) => (
        <div key={label}>
          <Text component="dt" c="dimmed" size="xs" mb={2}>
            {label}
          </Text>
          <Text component="dd" size="sm" m={0}>
            {value}
          </Text>
        </div>
      ))}
    </SimpleGrid>
  );
}
