import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { exactTime, plural, shortId } from '../ui/format';
import { TextLink } from '../ui/text';
import { Outcomes } from './outcomes';

const FIRINGS = graphql(`
  query Firings($environment: String, $name: String, $after: String) {
    schedules(environment: $environment, name: $name, first: 1) {
      nodes {
        firings(after: $after) {
          ...Firings
        }
      }
    }
    webhooks(environment: $environment, name: $name, first: 1) {
      nodes {
        firings(after: $after) {
          ...Firings
        }
      }
    }
  }
  fragment Firings on FiringConnection {
    nodes {
      id
      outcome
      dueAt
      missed
      deliveryId
      createdAt
      run {
        id
      }
      error {
        message
      }
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
`);

export function Firings({ name }: { name: string }): ReactElement {
  const { environment, to } = useViewer();
  const pages = usePages(
    FIRINGS,
    { environment, name },
    ({ schedules, webhooks }) => (schedules.nodes[0] ?? webhooks.nodes[0])?.firings,
  );
  return (
    <Outcomes
      pages={pages}
      describe={({ outcome, run, error, dueAt, missed, deliveryId }) => ({
        status: outcome,
        about: run ? <TextLink to={to('runs', run.id)}>Run {shortId(run.id)}</TextLink> : error?.message,
        note: [
          dueAt && `Due ${exactTime(dueAt)}.`,
          missed > 0 && `It also stands for ${plural(missed, 'later time')}, missed while no worker was up.`,
          deliveryId && `Delivery ${deliveryId}`,
        ]
          .filter(Boolean)
          .join(' '),
      })}
    />
  );
}
