import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { useAgent } from '../agents/current-agent';
import { request } from '../api/client';
import { graphql, type FragmentOf } from '../api/graphql';
import { POLL_MS } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { FAULT } from '../versions/use-build';
import type { Origin } from './source';

const NEWEST = graphql(`
  fragment Newest on Version {
    id
    number
    status
    legacy
    createdBy
    canary {
      state
      reason
      percent
      minRuns
    }
  }
`);
const STANDING = graphql(
  `
    query Standing($environment: String, $name: String!, $key: String!) {
      agent(environment: $environment, name: $name) {
        code
        activeVersion {
          ...Newest
        }
        headVersion {
          ...Newest
        }
        latestVersion {
          ...Newest
        }
        savedVersion(idempotencyKey: $key) {
          ...Newest
          errors {
            ...Fault
          }
          warnings {
            ...Fault
          }
        }
      }
    }
  `,
  [NEWEST, FAULT],
);

type Version = FragmentOf<typeof NEWEST>;
type Faults = FragmentOf<typeof FAULT>[];

/** How the agent stands. It is one reading, so that what a deploy did and where that left the agent agree. */
export interface Standing {
  /** The code that an edit begins from. */
  tip: Origin;
  /** Null when that is no version. */
  tipVersion: Version | null;
  active: Version | null;
  hasCode: boolean;
  /** The key that was asked about, and the version that it has saved. */
  key: string;
  saved: (Version & { errors: Faults; warnings: Faults }) | null;
}

export const STANDING_KEY = 'standing';

export function useStanding(key: string): UseQueryResult<Standing> {
  const { environment, name } = useAgent();
  const versioned = useViewer().flag.enabled;
  return useQuery({
    queryKey: [STANDING_KEY, environment, name, versioned, key],
    queryFn: async ({ signal }): Promise<Standing> => {
      const { agent } = await request(STANDING, { environment, name, key }, signal);
      if (!agent) throw new Error(`${name} has been deleted.`);
      const { code, activeVersion: active, headVersion, latestVersion, savedVersion: saved } = agent;
      // An agent whose every deploy failed opens on its last attempt.
      const tipVersion = versioned ? (headVersion ?? (code === null ? latestVersion : null)) : active;
      const tip = tipVersion ? { number: tipVersion.number } : { number: 0, code: code ?? undefined };
      return { tip, tipVersion, active, hasCode: code !== null, key, saved };
    },
    refetchInterval: POLL_MS,
    gcTime: 0,
  });
}
