import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { useData } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { shortId } from '../ui/format';
import { Loaded } from '../ui/states';
import { TextLink } from '../ui/text';
import { Outcomes } from './outcomes';

const FIRINGS = graphql(`
  query Firings($environment: String, $name: String) {
    schedules(environment: $environment, name: $name, first: 1) {
      nodes {
        ...Firings
      }
    }
    webhooks(environment: $environment, name: $name, first: 1) {
      nodes {
        ...Firings
      }
    }
  }
  fragment Firings on Trigger {
    firings {
      nodes {
        id
        outcome
        createdAt
        run {
          id
        }
        error {
          message
        }
      }
    }
  }
`);

export function Firings({ name }: { name: string }): ReactElement {
  const { environment, to } = useViewer();
  return (
    <Loaded from={useData(FIRINGS, { environment, name })}>
      {({ schedules, webhooks }) => (
        <Outcomes
          of={((schedules.nodes[0] ?? webhooks.nodes[0])?.firings.nodes ?? []).map(
            ({ id, outcome, createdAt, run, error }) => ({
              id,
              createdAt,
              status: outcome,
              about: run ? (
                <TextLink to={to('runs', run.id)}>Run {shortId(run.id)}</TextLink>
              ) : (
                error?.message
              ),
            }),
          )}
        />
      )}
    </Loaded>
  );
}
