import { Badge, CloseButton, Group, NumberInput, Select } from '@mantine/core';
import type { ReactElement } from 'react';
import { useSearchParams } from 'react-router';
import type { RunStatus } from '../api/graphql';
import { SearchBox, useFilter } from '../ui/filters';
import { shortId } from '../ui/format';
import { labelOf } from '../ui/status';
import { TimeFilter } from './time-filter';

const MAX_VERSION = 999_999_999;
const STATUSES: RunStatus[] = ['QUEUED', 'RUNNING', 'SUSPENDED', 'SUCCEEDED', 'FAILED', 'CANCELLED'];

/** Whose runs a page is about. The list and the charts both read it from the address, so they cannot disagree. */
export interface RunSubject {
  agent: string | null;
  version: number | null;
  workflow: string | null;
}

export type RunFilter = Record<'session' | 'parentId' | 'since' | 'until' | 'search', string | null> & {
  status: RunStatus | null;
};

export function useRunFilters(agent: string | null): [RunSubject, RunFilter] {
  const [params] = useSearchParams();
  const read = (name: string): string | null => params.get(name) || null;
  return [
    { agent, version: (agent && Number(read('version'))) || null, workflow: agent ? null : read('workflow') },
    {
      status: read('status') as RunStatus | null,
      session: agent && read('session'),
      parentId: read('parent'),
      since: read('since'),
      until: read('until'),
      search: read('search'),
    },
  ];
}

export function RunFilters({ agent }: { agent: string | null }): ReactElement {
  const [{ version, workflow }, { status, session, parentId, search }] = useRunFilters(agent);
  const [, setStatus] = useFilter('status');
  const [, setVersion] = useFilter('version');
  const [, setSearch] = useFilter('search');
  return (
    <Group gap="xs">
      {workflow && <Chosen name="workflow" label={workflow} />}
      {session && <Chosen name="session" label={`Session ${session}`} />}
      {parentId && <Chosen name="parent" label={`Children of ${shortId(parentId)}`} />}
      <SearchBox w={220} label="Search ids, errors and params" initial={search} onSearch={setSearch} />
      <TimeFilter />
      {agent && (
        <NumberInput
          size="xs"
          w={100}
          prefix="v"
          aria-label="Version"
          placeholder="Any version"
          hideControls
          allowDecimal={false}
          allowNegative={false}
          max={MAX_VERSION}
          clampBehavior="strict"
          value={version ?? ''}
          onChange={(value) => setVersion(`${value}`)}
        />
      )}
      <Select
        size="xs"
        w={125}
        aria-label="Status"
        placeholder="Any status"
        clearable
        clearButtonProps={{ 'aria-label': 'Show any status' }}
        data={STATUSES.map((value) => ({ value, label: labelOf(value) }))}
        value={status}
        onChange={setStatus}
      />
    </Group>
  );
}

/** A filter that a link has set. */
function Chosen({ name, label }: { name: string; label: string }): ReactElement {
  const [, set] = useFilter(name);
  return (
    <Badge
      size="lg"
      pr={2}
      rightSection={<CloseButton size="xs" aria-label="Show all runs" onClick={() => set(null)} />}
    >
      {label}
    </Badge>
  );
}
