import { Badge } from '@mantine/core';
import { CircleDot } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { useViewer } from '../shell/viewer';
import { Cluster } from '../ui/text';

export const SERVING = graphql(`
  fragment Serving on Agent {
    hasCode
    archivedAt
    needsVersioning
    activeVersion {
      number
      revokedPackages {
        name
      }
    }
    latestVersion {
      number
      status
      canary {
        state
      }
    }
    canary {
      percent
      version {
        number
      }
    }
  }
`);

const ON_ITS_WAY: Record<string, string> = { BUILDING: 'blue', READY: 'blue', FAILED: 'red' };

/** Why an agent takes no runs though it has an active version, or null. */
export function whyIdle(
  { archivedAt, needsVersioning }: FragmentOf<typeof SERVING>,
  versioned: boolean,
): string | null {
  if (archivedAt) return 'Archived';
  return needsVersioning && !versioned ? 'Needs versioning on' : null;
}

/** What an agent serves, and whatever is newer than that. */
export function Serving({ agent }: { agent: FragmentOf<typeof SERVING> }): ReactElement {
  const { activeVersion: active, latestVersion: latest, canary, hasCode } = agent;
  const versioned = useViewer().flag.enabled;
  const idle = whyIdle(agent, versioned);
  if (idle) return <Badge color="orange">{idle}</Badge>;
  return (
    <Cluster>
      {active ? (
        <Badge color="teal" leftSection={<CircleDot size={12} strokeWidth={2.5} />}>
          v{active.number} serving
        </Badge>
      ) : (
        <Badge>{hasCode ? 'Single file' : 'Not deployed'}</Badge>
      )}
      {canary && (
        <Badge color="violet">
          v{canary.version.number} canary {versioned ? `${canary.percent}%` : 'paused'}
        </Badge>
      )}
      {latest && latest.status in ON_ITS_WAY && (
        <Badge color={ON_ITS_WAY[latest.status]}>
          v{latest.number} {latest.status.toLowerCase()}
        </Badge>
      )}
      {latest?.status === 'SUPERSEDED' && latest.canary?.state === 'WITHDRAWN' && (
        <Badge color="red">v{latest.number} withdrawn</Badge>
      )}
      {active && active.revokedPackages.length > 0 && <Badge color="orange">Revoked package</Badge>}
    </Cluster>
  );
}
