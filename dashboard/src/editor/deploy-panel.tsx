import { Button, Group, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { refOf, useAgent, type Agent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { LogView } from '../code/log-view';
import { useViewer } from '../shell/viewer';
import { SMALL } from '../ui/action';
import { TextLink } from '../ui/text';
import { FaultList } from '../versions/fault-list';
import { Stages } from '../versions/stages';
import { openCancelBuild } from '../versions/version.actions';
import type { Deploy } from './use-deploy';

interface DeployPanelProps {
  deploy: Deploy;
  onOpen: (fault: Fault) => void;
  onOverwrite: () => void;
}

export function DeployPanel({ deploy, onOpen, onOverwrite }: DeployPanelProps): ReactNode {
  const agent = useAgent();
  const { to } = useViewer();
  const { build, faults, savedSingleFile } = deploy;
  if (!build && faults.length === 0 && !savedSingleFile) return null;
  return (
    <section className="editor-panel" aria-label="Deploy">
      <Group px={14} py={10} gap="xs" justify="space-between">
        <Text size="sm" fw={550} role="status">
          {headline(deploy, agent)}
        </Text>
        <Group gap="sm">
          {build && <Stages version={build.version} />}
          {build?.version.status === 'BUILDING' && (
            <Button {...SMALL} onClick={() => openCancelBuild(refOf(agent), build.version.number)}>
              Cancel
            </Button>
          )}
          {build && faults.some(({ code }) => code === 'REHEARSAL_FAILED') && (
            <TextLink to={to('agents', agent.name, 'versions', build.version.number)}>
              See the rehearsal
            </TextLink>
          )}
          {faults.some(({ code }) => code === 'VERSION_CONFLICT') && (
            <Button {...SMALL} onClick={onOverwrite}>
              Deploy mine anyway
            </Button>
          )}
        </Group>
      </Group>
      <FaultList faults={faults} onOpen={onOpen} />
      {build?.log && <LogView key={build.version.id} label="Build log" text={build.log} maxHeight="140px" />}
    </section>
  );
}

function headline({ build, savedSingleFile }: Deploy, { activeVersion, hasCode }: Agent): string {
  if (savedSingleFile) return 'Saved. The next run uses this code.';
  const earlierCode = hasCode ? 'The earlier code is still serving.' : 'Nothing is serving yet.';
  const { number, status, agent } = build?.version ?? {};
  const active = (agent ?? { activeVersion }).activeVersion;
  const serving = active ? `v${active.number} is still serving.` : earlierCode;
  switch (status) {
    case undefined:
      return `Nothing was saved. ${serving}`;
    case 'ACTIVE':
      return `v${number} is live.`;
    case 'BUILDING':
      return `Building v${number}. ${serving}`;
    case 'FAILED':
      return `v${number} failed. ${serving}`;
    case 'CANARY':
      return `v${number} is on trial as a canary. ${serving}`;
    default:
      return `v${number} is built, and not live. ${serving}`;
  }
}
