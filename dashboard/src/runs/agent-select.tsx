import { Select } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { useState, type ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';

const NAMES = graphql(`
  query AgentNames($environment: String, $search: String, $after: String) {
    agents(environment: $environment, search: $search, after: $after) {
      nodes {
        name
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

export function AgentSelect({
  value,
  onChange,
}: {
  value: string | null;
  onChange: (name: string | null) => void;
}): ReactElement {
  const { environment } = useViewer();
  const [typed, setTyped] = useState('');
  const [search] = useDebouncedValue(typed === value ? '' : typed, 200);
  const names =
    usePages(NAMES, { environment, search }, ({ agents }) => agents).data?.map(({ name }) => name) ?? [];
  return (
    <Select
      aria-label="Agent"
      placeholder="All agents"
      nothingFoundMessage="No agent matches"
      clearButtonProps={{ 'aria-label': 'Show all agents' }}
      searchable
      clearable
      data={[...new Set([...(value ? [value] : []), ...names])]}
      value={value}
      onChange={onChange}
      onSearchChange={setTyped}
    />
  );
}
