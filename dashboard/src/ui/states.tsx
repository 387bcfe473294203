import { Alert, Button, Skeleton, Stack, Text, ThemeIcon } from '@mantine/core';
import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactElement, ReactNode } from 'react';
import type { Reading } from '../api/hooks';
import { faultsOf, hasFault } from '../api/http';
import { Page, Pane } from './layout';

export function Problem({ error, retry }: { error?: Error | null; retry?: () => unknown }): ReactNode {
  if (!error) return null;
  return (
    <Alert color={hasFault(error, 'OUTCOME_UNKNOWN') ? 'yellow' : 'red'} icon={<CircleAlert size={18} />}>
      {faultsOf(error).map(({ message }, index) => (
        <Text key={index} size="sm" style={{ whiteSpace: 'pre-wrap' }}>
          {message}
        </Text>
      ))}
      {retry && (
        <Button mt="xs" size="compact-sm" variant="default" onClick={() => void retry()}>
          Try again
        </Button>
      )}
    </Alert>
  );
}

export function Loading(): ReactElement {
  return (
    <Stack gap="sm" p="md" role="status" aria-label="Loading">
      {['100%', '92%', '64%'].map((width) => (
        <Skeleton key={width} h={22} w={width} />
      ))}
    </Stack>
  );
}

interface LoadedProps<Data> {
  from: Reading<Data>;
  children: (data: Data) => ReactNode;
}

/** When a later read fails, what was read before stays under the error, unless this key may not see it. */
export function Loaded<Data>({ from: { data, error, refetch }, children }: LoadedProps<Data>): ReactElement {
  return (
    <>
      <Problem error={error} retry={refetch} />
      {data !== undefined && !hasFault(error, 'FORBIDDEN') ? children(data) : !error && <Loading />}
    </>
  );
}

interface EmptyProps {
  icon: LucideIcon;
  title: string;
  children?: ReactNode;
}

export function NotFound(props: EmptyProps): ReactElement {
  return (
    <Page title="Not found">
      <Pane>
        <Empty {...props}>Check the address, and the environment that is chosen in the menu.</Empty>
      </Pane>
    </Page>
  );
}

export function Empty({ icon: Icon, title, children }: EmptyProps): ReactElement {
  return (
    <Stack align="center" gap={6} px="md" py={44} ta="center">
      <ThemeIcon variant="light" color="gray" size={40} mb={4}>
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text component="div" c="dimmed" size="sm" maw={460}>
        {children}
      </Text>
    </Stack>
  );
}
