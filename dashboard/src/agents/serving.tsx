import { Badge } from '@mantine/core';
import { CircleDot } from 'lucide-react';
import type { ReactElement } from 'react';
import { graphql, type FragmentOf } from '../api/graphql';
import { Cluster } from '../ui/text';

export const SERVING = graphql(`
  fragment Serving on Agent {
    hasCode
    activeVersion {
      number
      revokedPackages {
        name
      }
    }
    latestVersion {
      number
      status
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

/** What an agent serves, and whatever is newer than that. */
export function Serving({ agent }: { agent: FragmentOf<typeof SERVING> }): ReactElement {
  const { activeVersion: active, latestVersion: latest, canary, hasCode } = agent;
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
          v{canary.version.number} canary {canary.percent}%
        </Badge>
      )}
      {latest && latest.status in ON_ITS_WAY && (
        <Badge color={ON_ITS_WAY[latest.status]}>
          v{latest.number} {latest.status.toLowerCase()}
        </Badge>
      )}
      {active && active.revokedPackages.length > 0 && <Badge color="orange">Revoked package</Badge>}
    </Cluster>
  );
}
