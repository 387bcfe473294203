import { Badge } from '@mantine/core';
import type { ReactNode } from 'react';
import { graphql } from '../api/graphql';
import { refresh, useStream } from '../api/hooks';
import { useViewer } from '../shell/viewer';

const PENDING = graphql(`
  subscription PendingApprovals($id: String) {
    pendingApprovals(environment: $id) {
      nodes {
        id
      }
      pageInfo {
        hasNextPage
      }
    }
  }
`);

/** It is on every page, so it also keeps the inbox live. */
export function WaitingCount(): ReactNode {
  const { data: waiting } = useStream(
    PENDING,
    useViewer().environment,
    (before: string | null, { pendingApprovals: { nodes, pageInfo } }) => {
      if (before !== null) refresh();
      return `${nodes.length || ''}${pageInfo.hasNextPage ? '+' : ''}`;
    },
  );
  return (
    waiting && (
      <Badge color="yellow" size="sm" aria-label={`${waiting} waiting`}>
        {waiting}
      </Badge>
    )
  );
}
