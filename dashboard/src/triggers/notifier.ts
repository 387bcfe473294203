import { graphql, type ResultOf } from '../api/graphql';

export const NOTIFIERS = graphql(`
  query Notifiers($environment: String, $after: String) {
    notifiers(environment: $environment, after: $after) {
      nodes {
        id
        name
        origin
        urlSetAt
        events
        format
        paused
        lastNotification {
          status
          lastError
          createdAt
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
export type Notifier = ResultOf<typeof NOTIFIERS>['notifiers']['nodes'][number];

export const FORMATS = { STANDARD: 'Standard Webhooks', SLACK: 'Slack', DISCORD: 'Discord', TEAMS: 'Teams' };
