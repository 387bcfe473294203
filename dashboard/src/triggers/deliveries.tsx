import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { plural, sentence } from '../ui/format';
import { Outcomes } from './outcomes';

const DELIVERIES = graphql(`
  query Deliveries($environment: String, $name: String, $after: String) {
    notifiers(environment: $environment, name: $name, first: 1) {
      nodes {
        notifications(after: $after) {
          nodes {
            id
            event
            status
            attempts
            lastError
            createdAt
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  }
`);

export function Deliveries({ name }: { name: string }): ReactElement {
  const { environment } = useViewer();
  return (
    <Outcomes
      pages={usePages(
        DELIVERIES,
        { environment, name },
        ({ notifiers }) => notifiers.nodes[0]?.notifications,
      )}
      describe={({ event, status, attempts, lastError }) => ({
        status,
        about: sentence(event),
        note:
          lastError &&
          `${lastError} ${status === 'FAILED' ? 'Given up' : 'Still trying'} after ${plural(attempts, 'attempt')}.`,
      })}
    />
  );
}
