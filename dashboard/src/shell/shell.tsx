import { AppShell, Burger, Group, Image, ScrollArea, Select, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { ModalsProvider } from '@mantine/modals';
import { Layers } from 'lucide-react';
import { Suspense, useEffect, type ReactElement } from 'react';
import { Outlet, useLocation, useNavigate } from 'react-router';
import { Loading } from '../ui/states';
import { Account } from './account';
import logo from './logo.svg';
import { Navigation } from './navigation';
import { useViewer } from './viewer';

const brand = (
  <Group gap="xs">
    <Image src={logo} alt="" w={26} />
    <Text fw={650} size="lg">
      Pawl
    </Text>
  </Group>
);

export function Shell(): ReactElement {
  const [opened, menu] = useDisclosure();
  const { environment, environments } = useViewer();
  const navigate = useNavigate();
  const { pathname } = useLocation();
  const section = pathname.split('/')[2] ?? 'agents';
  useEffect(() => void scrollTo(0, 0), [pathname]);
  return (
    <ModalsProvider>
      <a className="skip-link" href="#content">
        Skip to the content
      </a>
      <AppShell
        header={{ height: { base: 52, sm: 0 } }}
        navbar={{ width: 220, breakpoint: 'sm', collapsed: { mobile: !opened } }}
        padding={{ base: 'sm', md: 'lg' }}
        transitionDuration={0}
      >
        <AppShell.Header hiddenFrom="sm">
          <Group h="100%" px="sm" justify="space-between">
            {brand}
            <Burger
              opened={opened}
              onClick={menu.toggle}
              size="sm"
              aria-label="Menu"
              aria-expanded={opened}
            />
          </Group>
        </AppShell.Header>
        <AppShell.Navbar
          p="sm"
          visibleFrom={opened ? undefined : 'sm'}
          style={{ gap: 12, borderColor: 'var(--line)' }}
        >
          <AppShell.Section visibleFrom="sm" px={6} py={8}>
            {brand}
          </AppShell.Section>
          <Select
            aria-label="Environment"
            leftSection={<Layers size={15} />}
            data={environments}
            value={environment}
            allowDeselect={false}
            onChange={(chosen) => void navigate(`/${chosen}/${section}`)}
          />
          <AppShell.Section grow component={ScrollArea}>
            <Navigation onNavigate={menu.close} />
          </AppShell.Section>
          <Account />
        </AppShell.Navbar>
        <AppShell.Main id="content" tabIndex={-1} style={{ outline: 'none' }}>
          <Suspense key={section} fallback={<Loading />}>
            <Outlet />
          </Suspense>
        </AppShell.Main>
      </AppShell>
    </ModalsProvider>
  );
}
