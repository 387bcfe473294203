import { Badge, Tooltip } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { useAgent } from '../agents/current-agent';
import { STATS } from '../agents/health';
import { whyIdle } from '../agents/serving';
import { graphql, type FragmentOf } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { ScopedButton, SMALL } from '../ui/action';
import { plural } from '../ui/format';
import { Status } from '../ui/status';
import { Cluster } from '../ui/text';
import { openCanary, openCancelBuild, openPromote, openRollback, openWithdraw } from './version.actions';

export const VERSION = graphql(
  `
    fragment VersionSummary on Version {
      id
      number
      status
      note
      legacy
      createdBy
      createdAt
      canary {
        state
      }
      errors {
        code
      }
      revokedPackages {
        name
        version
      }
      stats {
        ...Stats
      }
    }
  `,
  [STATS],
);
export type VersionSummary = FragmentOf<typeof VERSION>;

export function VersionBadges({ version }: { version: VersionSummary }): ReactElement {
  const { status, stats, legacy, canary, revokedPackages, errors } = version;
  const agent = useAgent();
  const { flag } = useViewer();
  const idle = status === 'ACTIVE' && whyIdle(agent, flag.enabled);
  const unfinished = stats.queued + stats.running + stats.suspended;
  return (
    <Cluster>
      {idle ? (
        <Badge color="orange">{idle}</Badge>
      ) : (
        <Status of={status === 'SUPERSEDED' && canary?.state === 'WITHDRAWN' ? 'WITHDRAWN' : status} />
      )}
      {status === 'READY' && errors.length > 0 && <Badge color="red">Crashed in rehearsal</Badge>}
      {legacy && <Badge>Legacy</Badge>}
      {status === 'SUPERSEDED' && unfinished > 0 && (
        <Badge color="yellow">{plural(unfinished, 'run')} draining</Badge>
      )}
      {revokedPackages.length > 0 && (
        <Tooltip label={revokedPackages.map(({ name, version }) => `${name} ${version}`).join(', ')}>
          <Badge color="orange" tabIndex={0}>
            {plural(revokedPackages.length, 'revoked package')}
          </Badge>
        </Tooltip>
      )}
    </Cluster>
  );
}

const ACTIONS: Record<VersionSummary['status'], Record<string, typeof openRollback>> = {
  BUILDING: { Stop: openCancelBuild },
  READY: { Canary: openCanary, Promote: openPromote },
  CANARY: { Withdraw: openWithdraw, Promote: openPromote },
  SUPERSEDED: { 'Roll back': openRollback },
  ACTIVE: {},
  FAILED: {},
};

export function VersionActions({ version: { status, number } }: { version: VersionSummary }): ReactNode {
  const agent = useAgent();
  if (!useViewer().flag.enabled || agent.archivedAt) return null;
  return Object.entries(ACTIONS[status]).map(([label, open]) => (
    <ScopedButton key={label} {...SMALL} needs="DEPLOY" onClick={() => open(agent, number)}>
      {label}
    </ScopedButton>
  ));
}
