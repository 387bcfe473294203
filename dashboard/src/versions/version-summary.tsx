import { Badge, Tooltip } from '@mantine/core';
import type { ReactElement, ReactNode } from 'react';
import { refOf, useAgent } from '../agents/current-agent';
import { STATS } from '../agents/health';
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
  const { status, stats, legacy, canary, revokedPackages } = version;
  const unfinished = stats.queued + stats.running + stats.suspended;
  return (
    <Cluster>
      <Status of={status === 'SUPERSEDED' && canary?.state === 'WITHDRAWN' ? 'WITHDRAWN' : status} />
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
    <ScopedButton key={label} {...SMALL} needs="DEPLOY" onClick={() => open(refOf(agent), number)}>
      {label}
    </ScopedButton>
  ));
}
