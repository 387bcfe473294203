import { graphql } from '../api/graphql';

export const PACKAGES = graphql(`
  query Packages($runtime: Runtime, $search: String, $after: String) {
    packages(runtime: $runtime, search: $search, first: 100, after: $after) {
      nodes {
        id
        runtime
        name
        version
        file
        allowedAt
        revokedAt
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);
