import { Badge, Tabs } from '@mantine/core';
import { Bot } from 'lucide-react';
import type { ReactElement } from 'react';
import { Outlet, useLocation, useNavigate, useParams } from 'react-router';
import { useData } from '../api/hooks';
import { RunButton } from '../runs/form/run-button';
import { useViewer } from '../shell/viewer';
import { ScopedButton } from '../ui/action';
import { Page } from '../ui/layout';
import { RUNTIME_NAMES } from '../ui/runtime';
import { Loaded, NotFound } from '../ui/states';
import { openArchive, openDelete, openRestore } from './agent.actions';
import { AGENT, refOf, type Agent } from './current-agent';
import { Serving } from './serving';

const TABS = { overview: 'Overview', code: 'Code', versions: 'Versions', state: 'State', history: 'History' };

export default function AgentPage(): ReactElement {
  const { name = '' } = useParams();
  const { environment } = useViewer();
  return (
    <Loaded from={useData(AGENT, { environment, name })}>
      {({ agent }) =>
        agent ? (
          <AgentTabs key={agent.id} agent={agent} />
        ) : (
          <NotFound icon={Bot} title={`There is no agent named ${name}`} />
        )
      }
    </Loaded>
  );
}

function AgentTabs({ agent }: { agent: Agent }): ReactElement {
  const { to } = useViewer();
  const navigate = useNavigate();
  const tab = useLocation().pathname.split('/')[4] || 'overview';
  const ref = refOf(agent);
  const actions = agent.archivedAt ? (
    <>
      <ScopedButton
        needs={['DEPLOY', 'APPLY']}
        variant="default"
        onClick={() => openDelete(ref, () => navigate(to('agents')))}
      >
        Delete
      </ScopedButton>
      <ScopedButton needs="DEPLOY" onClick={() => openRestore(ref)}>
        Restore
      </ScopedButton>
    </>
  ) : (
    <>
      <ScopedButton needs="DEPLOY" variant="default" onClick={() => openArchive(agent)}>
        Archive
      </ScopedButton>
      <RunButton agent={agent} variant={tab === 'code' ? 'default' : 'filled'} />
    </>
  );
  return (
    <Page
      title={agent.name}
      parent={{ label: 'Agents', to: to('agents') }}
      badges={
        <>
          <Badge>{RUNTIME_NAMES[agent.runtime]}</Badge>
          <Serving agent={agent} />
        </>
      }
      actions={actions}
    >
      <Tabs
        value={tab}
        onChange={(chosen) =>
          void navigate(to('agents', agent.name, chosen === 'overview' ? '' : `${chosen}`))
        }
      >
        <Tabs.List mb="md">
          {Object.entries(TABS).map(([value, label]) => (
            <Tabs.Tab key={value} value={value} fw={500} px={{ base: 10, xs: 'md' }}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab}>
          <Outlet context={agent} />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
