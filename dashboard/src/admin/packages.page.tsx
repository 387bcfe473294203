import { Badge, Button, SegmentedControl, Textarea } from '@mantine/core';
import { Package, Plus } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type ResultOf, type Runtime } from '../api/graphql';
import { usePages } from '../api/hooks';
import { openAction, SMALL } from '../ui/action';
import { actionsColumn, timeColumn, type Column } from '../ui/columns';
import { SearchBox, useFilter } from '../ui/filters';
import { Page, Pane } from '../ui/layout';
import { PagedRows } from '../ui/rows';
import { RUNTIME_NAMES, RUNTIME_OPTIONS } from '../ui/runtime';
import { Empty } from '../ui/states';
import { PACKAGES } from './packages.query';

const ALLOW = graphql(`
  mutation PackageAllow($input: PackageAllowInput!) {
    packageAllow(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
const REVOKE = graphql(`
  mutation PackageRevoke($input: PackageRevokeInput!) {
    packageRevoke(input: $input) {
      userErrors {
        code
        message
      }
    }
  }
`);
type PackageFile = ResultOf<typeof PACKAGES>['packages']['nodes'][number];

const COLUMNS: Column<PackageFile>[] = [
  { title: 'Package', look: 'strong', cell: ({ name }) => name },
  { title: 'Version', width: 110, look: 'mono', cell: ({ version }) => version },
  { title: 'File', look: 'dim', from: 'md', cell: ({ file }) => file },
  timeColumn('Allowed', ({ allowedAt }) => allowedAt, 'xs'),
  actionsColumn(110, (file) =>
    file.revokedAt ? (
      <Badge color="orange">Revoked</Badge>
    ) : (
      <Button {...SMALL} onClick={() => openRevoke(file)}>
        Revoke
      </Button>
    ),
  ),
];

export default function PackagesPage(): ReactElement {
  const [search, setSearch] = useFilter('search');
  const [chosen, setRuntime] = useFilter<Runtime>('runtime');
  const runtime = chosen ?? 'PYTHON';
  const pages = usePages(PACKAGES, { runtime, search }, ({ packages }) => packages);
  return (
    <Page
      title="Packages"
      about="Builds install these files and nothing else, in every environment."
      actions={
        <Button leftSection={<Plus size={16} />} onClick={() => openAllow(runtime)}>
          Allow packages
        </Button>
      }
    >
      <Pane
        actions={
          <>
            <SearchBox label="Search packages" initial={search} onSearch={setSearch} />
            <SegmentedControl
              size="xs"
              aria-label="Language"
              data={RUNTIME_OPTIONS}
              value={runtime}
              onChange={setRuntime}
            />
          </>
        }
      >
        <PagedRows
          pages={pages}
          keyOf={({ id }) => id}
          columns={COLUMNS}
          empty={
            search ? (
              <Empty icon={Package} title="No package matches" />
            ) : (
              <Empty icon={Package} title={`No ${RUNTIME_NAMES[runtime]} packages are allowed yet`}>
                Until one is, agents have the standard library.
              </Empty>
            )
          }
        />
      </Pane>
    </Page>
  );
}

function openAllow(runtime: Runtime): void {
  const [installer, example] = runtime === 'PYTHON' ? ['pip', 'httpx>=0.27'] : ['npm', 'zod@4'];
  openAction({
    title: `Allow ${RUNTIME_NAMES[runtime]} packages`,
    about:
      'Pawl fetches them with everything that they need, and keeps the files. Once begun, that cannot be called off, but you can revoke them.',
    fields: (
      <Textarea
        name="specs"
        label="Packages"
        description={`One a line, as ${installer} takes them.`}
        placeholder={example}
        rows={4}
        required
        data-autofocus
      />
    ),
    confirm: 'Allow',
    mutation: ALLOW,
    cancellable: true,
    input: (answers) => ({ runtime, specs: answers.lines('specs') }),
    done: 'The packages are allowed.',
  });
}

function openRevoke({ runtime, name, version }: PackageFile): void {
  openAction({
    title: `Revoke ${name} ${version}`,
    about: 'No new deploy can use it. Versions that hold it go on serving, and are marked.',
    confirm: 'Revoke',
    danger: true,
    mutation: REVOKE,
    input: () => ({ runtime, name, version }),
  });
}
