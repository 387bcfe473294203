import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';

/** Reads some fields of an agent that has to exist. */
export async function readAgent<T>(session: Session, name: string, selection: string): Promise<T> {
  const agent = await session.api.query<T | null>(
    `query ($environment: String, $name: String!) { agent(environment: $environment, name: $name) { ${selection} } }`,
    { environment: session.environment, name },
  );
  if (agent) return agent;
  throw CliError.of('AGENT_NOT_FOUND', `There is no agent "${name}" in this environment.`);
}
