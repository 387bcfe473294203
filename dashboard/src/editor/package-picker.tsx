import { Button, NavLink, ScrollArea, Stack } from '@mantine/core';
import { Package } from 'lucide-react';
import { useState, type ReactElement } from 'react';
import { PACKAGES } from '../admin/packages.query';
import type { Runtime } from '../api/graphql';
import { usePages } from '../api/hooks';
import { reportFailure } from '../ui/action';
import { SearchBox } from '../ui/filters';
import { Empty, Loaded } from '../ui/states';
import { Mono } from '../ui/text';
import type { Requirement } from './requirements';

export function PackagePicker({
  runtime,
  onPick,
}: {
  runtime: Runtime;
  onPick: (picked: Requirement) => void;
}): ReactElement {
  const [search, setSearch] = useState('');
  const pages = usePages(PACKAGES, { runtime, search }, ({ packages }) => packages);
  const pick = (picked: Requirement): void => {
    try {
      onPick(picked);
    } catch (error) {
      reportFailure(error as Error);
    }
  };
  return (
    <Stack gap="xs">
      <SearchBox label="Search the allowlist" initial={search} onSearch={setSearch} w="100%" data-autofocus />
      <ScrollArea h={320}>
        <Loaded from={pages}>
          {(files) => {
            // One version can have several files, for different platforms.
            const releases = new Map(
              files
                .filter(({ revokedAt }) => !revokedAt)
                .map((file) => [`${file.name} ${file.version}`, file]),
            );
            if (releases.size === 0 && !pages.more)
              return (
                <Empty icon={Package} title="No allowed package matches">
                  An admin allows packages on the Packages page.
                </Empty>
              );
            return [...releases].map(([key, release]) => (
              <NavLink
                key={key}
                component="button"
                label={release.name}
                rightSection={<Mono>{release.version}</Mono>}
                onClick={() => pick(release)}
              />
            ));
          }}
        </Loaded>
        {pages.more && (
          <Button variant="subtle" size="xs" fullWidth onClick={pages.more.load}>
            Load more
          </Button>
        )}
      </ScrollArea>
    </Stack>
  );
}
