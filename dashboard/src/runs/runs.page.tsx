import type { ReactElement } from 'react';
import { useFilter } from '../ui/filters';
import { Page } from '../ui/layout';
import { AgentSelect } from './agent-select';
import { RunCharts } from './run-charts';
import { RunList } from './run-list';

export default function RunsPage(): ReactElement {
  const [agent, setAgent] = useFilter('agent', 'version', 'workflow', 'session');
  return (
    <Page title="Runs" actions={<AgentSelect value={agent} onChange={setAgent} />}>
      <RunCharts agent={agent} />
      <RunList agent={agent} />
    </Page>
  );
}
