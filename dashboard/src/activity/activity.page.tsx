import type { ReactElement } from 'react';
import { graphql } from '../api/graphql';
import { usePages } from '../api/hooks';
import { useViewer } from '../shell/viewer';
import { Page } from '../ui/layout';
import { ChangeList, CHANGES } from './change-list';

const ACTIVITY = graphql(
  `
    query Activity($environment: String, $after: String) {
      changes(environment: $environment, after: $after) {
        ...Changes
      }
    }
  `,
  [CHANGES],
);

export default function ActivityPage(): ReactElement {
  const { environment } = useViewer();
  return (
    <Page title="Activity" about={`Who changed what in ${environment}.`}>
      <ChangeList pages={usePages(ACTIVITY, { environment }, ({ changes }) => changes)} withSubject />
    </Page>
  );
}
