import { CliError } from '../cli-error.js';
import { graphql, type Operation } from '../graphql.js';
import type { Session } from '../session.js';

export const RUN = graphql(
  `fragment Run on Run { id status output error { code message } version { number } }`,
);
const LOG = graphql(`subscription Log($id: ID!, $after: Int) {
  runLogs(id: $id, after: $after) { position text } }`);

export async function readRun<Run, Variables>(
  session: Session,
  query: Operation<{ run: Run | null }, Variables>,
  variables: NoInfer<Variables>,
): Promise<Run> {
  const run = await session.query(query, variables);
  if (run) return run;
  throw CliError.of('RUN_NOT_FOUND', 'There is no run with this id.');
}

/** The log from its start until the run ends, with nothing lost or repeated across a restart of the server. */
export async function* logOf(session: Session, id: string): AsyncGenerator<string> {
  let after = 0;
  for await (const chunk of session.api.subscribe(LOG, () => ({ id, after }))) {
    after = chunk.position;
    yield chunk.text;
  }
}
