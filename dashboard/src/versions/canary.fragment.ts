import { graphql, type FragmentOf } from '../api/graphql';

export const CANARY = graphql(`
  fragment Canary on Canary {
    state
    reason
    percent
    minRuns
    startedAt
    endedAt
    version {
      number
    }
    baseline {
      number
    }
    evidence {
      runs
      failures
      settled
      baselineRuns
      baselineFailures
    }
  }
`);
export type Canary = FragmentOf<typeof CANARY>;
