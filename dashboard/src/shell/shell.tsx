import { AppShell, Burger, Group, Image, ScrollArea, Select, Text } from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Layers } from 'lucide-react';
import { useEffect, useRef, type ReactElement, type ReactNode, type Ref } from 'react';
import { ScrollRestoration, useLocation, useNavigate } from 'react-router';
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

/** After a link, the keyboard and a screen reader go on from the new page. A row of tabs keeps the focus. */
function useFocusOnArrival(pathname: string): Ref<HTMLElement> {
  const content = useRef<HTMLElement>(null);
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current !== pathname && document.activeElement?.role !== 'tab')
      content.current?.focus({ preventScroll: true });
    shown.current = pathname;
  }, [pathname]);
  return content;
}

export function Shell({ children }: { children: ReactNode }): ReactElement {
  const [opened, menu] = useDisclosure();
  const { environment, environments } = useViewer();
  const navigate = useNavigate();
  const { pathname } = useLocation();
  const section = pathname.split('/')[2] ?? 'agents';
  const content = useFocusOnArrival(pathname);
  return (
    <>
      <ScrollRestoration />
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
          aria-label="Sections"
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
        <AppShell.Main ref={content} id="content" tabIndex={-1} style={{ outline: 'none' }}>
          {children}
        </AppShell.Main>
      </AppShell>
    </>
  );
}
