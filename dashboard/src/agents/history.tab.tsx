import type { ReactElement } from 'react';
import { ChangeList, CHANGES } from '../activity/change-list';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useAgent } from './current-agent';

const HISTORY = graphql(
  `
    query AgentHistory($environment: String, $name: String!, $after: String) {
      agent(environment: $environment, name: $name) {
        history(after: $after) {
          ...Changes
        }
      }
    }
  `,
  [CHANGES],
);

export default function HistoryTab(): ReactElement {
  const { environment, name } = useAgent();
  return <ChangeList pages={usePages(HISTORY, { environment, name }, ({ agent }) => agent?.history)} />;
}
