import { Button, Group, Text } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { useAgent } from '../agents/current-agent';
import type { Fault } from '../api/http';
import { LogView } from '../code/log-view';
import { useViewer } from '../shell/viewer';
import { SMALL } from '../ui/action';
import { TextLink } from '../ui/text';
import { FaultList } from '../versions/fault-list';
import { Stages } from '../versions/stages';
import { useBuild } from '../versions/use-build';
import { openCancelBuild } from '../versions/version.actions';
import type { Press } from './send-deploy';
import type { Outcome } from './use-deploy';
import type { Standing } from './use-standing';

interface DeployPanelProps {
  outcome: Outcome | null;
  standing: Standing;
  faults: readonly Fault[];
  onOpen: (fault: Fault) => void;
  /** Asks for the last deploy again, with this besides. */
  onAgain: (press: Press) => void;
}

/** What can be pressed about a fault, by its code. */
const REMEDIES: Record<string, [label: string, press: Press]> = {
  REVOKED: ['Try the newest allowed packages', { upgrade: true }],
  REHEARSAL_FAILED: ['Skip the rehearsal', { rehearse: false }],
};

export function DeployPanel({ outcome, standing, faults, onOpen, onAgain }: DeployPanelProps): ReactNode {
  const agent = useAgent();
  const { to, flag } = useViewer();
  const version = outcome && 'version' in outcome ? outcome.version : undefined;
  const { data: build } = useBuild(version?.id);
  if (!outcome && faults.length === 0) return null;
  const has = (wanted: string): boolean => faults.some(({ code }) => code === wanted);
  const again = (label: string, press: Press): ReactElement => (
    <Button key={label} {...SMALL} onClick={() => onAgain(press)}>
      {label}
    </Button>
  );
  return (
    <section className="editor-panel" aria-label="Deploy">
      <Group px={14} py={10} gap="xs" justify="space-between">
        <Text size="sm" fw={550} role="status">
          {outcome ? headline(outcome, standing) : 'Settle what overlaps, and then deploy.'}
        </Text>
        <Group gap="sm">
          {build && <Stages version={build.version} />}
          {version?.status === 'BUILDING' && (
            <Button {...SMALL} onClick={() => openCancelBuild(agent, version.number)}>
              Cancel
            </Button>
          )}
          {version && version.status !== 'BUILDING' && (
            <TextLink to={to('agents', agent.name, 'versions', version.number)}>
              {has('REHEARSAL_FAILED') ? 'See the rehearsal' : `See v${version.number}`}
            </TextLink>
          )}
          {outcome?.is === 'unknown' && again('Send it again', {})}
          {flag.enabled && Object.entries(REMEDIES).map(([code, remedy]) => has(code) && again(...remedy))}
        </Group>
      </Group>
      <FaultList faults={faults} onOpen={onOpen} />
      {version && <FaultList faults={version.warnings} onOpen={onOpen} areWarnings />}
      {build?.log && <LogView key={build.version.id} label="Build log" text={build.log} maxHeight="140px" />}
    </section>
  );
}

function headline(outcome: Outcome, { active, hasCode }: Standing): string {
  const earlierCode = hasCode ? 'The earlier code is still serving.' : 'Nothing is serving yet.';
  const serving = active ? `v${active.number} is still serving.` : earlierCode;
  switch (outcome.is) {
    case 'sending':
      return 'Sending…';
    case 'unknown':
      return 'So far, it is unknown whether this was saved. Pawl keeps checking, and it is safe to send it again.';
    case 'saved':
      return 'Saved. The next run uses this code.';
    case 'refused':
      return `Nothing was saved. ${serving}`;
    case 'building':
      return `Building v${outcome.version.number}. ${serving}`;
  }
  const { number, status, canary } = outcome.version;
  switch (status) {
    case 'ACTIVE':
      return `v${number} is live.`;
    case 'FAILED':
      return `v${number} failed. ${serving}`;
    case 'CANARY':
      return `v${number} is on trial as a canary. ${serving}`;
    case 'READY':
      return `v${number} is built, and not live. ${serving}`;
    default: {
      const fate = canary?.state === 'WITHDRAWN' ? 'was withdrawn' : 'has been superseded';
      return `v${number} ${fate}. ${active ? `v${active.number}` : 'A single file'} is serving.`;
    }
  }
}
