import { useOutletContext } from 'react-router';
import { graphql, type ResultOf } from '../api/graphql';
import { CANARY } from '../versions/canary.fragment';
import { SERVING } from './serving';

export const AGENT = graphql(
  `
    query Agent($environment: String, $name: String!) {
      agent(environment: $environment, name: $name) {
        id
        name
        environment
        runtime
        paramsSchema
        ...Serving
        headVersion {
          number
        }
        pending: versions(first: 10, pending: true) {
          nodes {
            number
            status
          }
          pageInfo {
            hasNextPage
          }
        }
        latestCanary {
          ...Canary
        }
      }
    }
  `,
  [SERVING, CANARY],
);
export type Agent = NonNullable<ResultOf<typeof AGENT>['agent']>;

/** How a mutation's input names an agent. */
export interface AgentRef {
  environment: string;
  agent: string;
}

export const refOf = ({ environment, name }: Agent): AgentRef => ({ environment, agent: name });

/** What a change names as its `expectedVersion`. */
export const headOf = ({ headVersion }: Agent): number => headVersion?.number ?? 0;

/** The agent whose page this tab is on. */
export const useAgent = (): Agent => useOutletContext();
