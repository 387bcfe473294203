import { graphql, type ResultOf } from '../api/graphql';
import { refresh, useStream, type Stream } from '../api/hooks';

export const FAULT = graphql(`
  fragment Fault on UserError {
    code
    message
    field
    stage
    file
    line
  }
`);

const BUILD_PROGRESS = graphql(
  `
    subscription BuildProgress($id: ID!) {
      buildProgress(versionId: $id) {
        log
        version {
          id
          number
          status
          stage
          skipsRehearsal
          errors {
            ...Fault
          }
        }
      }
    }
  `,
  [FAULT],
);
export type Build = ResultOf<typeof BUILD_PROGRESS>['buildProgress'];

/** A version's build, live while it lasts, with the whole of its log. */
export function useBuild(versionId: string | undefined): Stream<Build> {
  return useStream(BUILD_PROGRESS, versionId, (before: Build | null, { buildProgress: { log, version } }) => {
    if (before?.version.status !== version.status) refresh();
    return { version, log: (before?.log ?? '') + log };
  });
}
