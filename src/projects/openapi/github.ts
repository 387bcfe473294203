// What GitHub does, and its description does not say.

import { objectOf, textIn, type Description, type Endpoint } from './description.js';
import type { Imported } from './operation.js';

/** The links to further pages, and the redirect of a renamed repository, name the owner by its id. */
const BY_ID = [
  { names: '/repos/{owner}/{repo}', id: '/repositories/{repository_id}', pagedOnly: false },
  { names: '/orgs/{org}', id: '/organizations/{organization_id}', pagedOnly: true },
  { names: '/users/{username}', id: '/user/{user_id}', pagedOnly: true },
];

export const isGitHub = ({ root }: Description): boolean =>
  /^GitHub\b/.test(textIn(objectOf(root.info).title));

/** Octokit joins the items of a list with commas. */
export function asOctokitSends(description: Description, endpoint: Endpoint): Endpoint {
  const parameters = description.parametersOf(endpoint).map((each) => ({ explode: false, ...each }));
  return { ...endpoint, spec: { ...endpoint.spec, parameters } };
}

/** The read of a path also lists the repository's root, when that path is empty. No part of an operation's path may be. */
export function withRoot(endpoint: Endpoint): Endpoint[] {
  const { id, path } = endpoint;
  if (id !== 'repos/get-content') return [endpoint];
  return [endpoint, { ...endpoint, id: `${id}/root`, path: path.replace('/{path}', '') }];
}

/** The same read at the address to which GitHub's own answers lead. Its query is GitHub's to choose, so it has no schema. */
export function twinById({ operation }: Imported): Imported | undefined {
  const { method, path, effects, schema } = operation;
  const isPaged = 'per_page' in objectOf(schema?.properties);
  const rule = BY_ID.find(
    ({ names, pagedOnly }) => `${path}/`.startsWith(`${names}/`) && (isPaged || !pagedOnly),
  );
  if (method !== 'GET' || !rule) return undefined;
  const description = "The same, where GitHub's links and redirects lead.";
  return {
    operation: { description, method, path: rule.id + path.slice(rule.names.length), effects },
    headers: [],
    notes: [],
  };
}
