import { CliError } from '../cli-error.js';
import type { Session } from '../session.js';
import { color, table, timeOf } from '../terminal.js';

interface Version {
  number: number;
  status: string;
  note: string | null;
  createdBy: string;
  createdAt: string;
  errors: { message: string }[];
  revokedPackages: { name: string }[];
}

const VERSIONS = `query ($environment: String, $name: String!, $first: Int) { agent(environment: $environment, name: $name) {
  versions(first: $first) { nodes { number status note createdBy createdAt errors { code message } revokedPackages { name version } } } } }`;

export async function listVersions(session: Session, name: string, first?: number): Promise<void> {
  const agent = await session.api.query<{ versions: { nodes: Version[] } } | null>(VERSIONS, {
    environment: session.environment,
    name,
    first,
  });
  if (!agent) throw CliError.of('AGENT_NOT_FOUND', `There is no agent "${name}" in this environment.`);
  const { nodes } = agent.versions;
  const rows = nodes.map((each) => [
    `v${each.number}`,
    each.status,
    timeOf(each.createdAt),
    each.createdBy,
    remarkOn(each),
  ]);
  session.answer(
    nodes,
    rows.length > 0 ? table(['VERSION', 'STATUS', 'SAVED', 'BY', 'NOTE'], rows) : `${name} has no versions.`,
  );
}

export async function rollBack(
  session: Session,
  agent: string,
  versionNumber: number,
  options: { force?: boolean; reason?: string } = {},
): Promise<void> {
  const input = { ...options, environment: session.environment, agent, versionNumber };
  const { version } = await session.api.mutate<{ version: Version }>(
    'agentRollback',
    input,
    'version { number status }',
  );
  session.answer({ agent, ...version }, color.green(`${agent} is back on v${version.number}.`));
}

function remarkOn({ errors, revokedPackages, note }: Version): string | null {
  if (revokedPackages.length > 0) return `revoked: ${revokedPackages.map(({ name }) => name).join(', ')}`;
  return errors[0]?.message.slice(0, 80) ?? note;
}
