import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { ENTRYPOINT, SOURCE_FILE, type RuntimeName } from '../../runtimes/files.js';
import { CliError } from '../cli-error.js';
import { findEntrypoint, findFolder, readFolder, type Upload } from '../folder.js';
import { graphql } from '../graphql.js';
import type { Session } from '../session.js';

const ENTRYPOINTS = graphql(`query Entrypoints($environment: String, $name: String!) {
  agent(environment: $environment, name: $name) { activeVersion { entrypoint } latestVersion { entrypoint } } }`);

const RUNTIMES: RuntimeName[] = ['PYTHON', 'NODE'];

const SERVED = [
  // The template's package is called agent, and an agent.py would hide it.
  { marker: 'langgraph.json', remedy: 'a main.py, or an agent.ts, that invokes the graph' },
  { marker: 'src/mastra/index.ts', remedy: 'an agent.ts that calls one of its agents' },
];

/** Refuses a folder in which nothing could start, so that a slip of `cd` uploads nothing. */
export async function readAgentFolder(
  { api, environment }: Session,
  name: string,
  folder: string,
  named?: string,
): Promise<Upload[]> {
  const root = await findFolder(folder);
  const has = (path?: string): boolean => path !== undefined && existsSync(join(root, path));
  if (named !== undefined && !has(named.replaceAll('\\', '/')))
    throw CliError.of('NO_ENTRYPOINT', `There is no ${named} in ${root}.`);
  if (named !== undefined || (await findEntrypoint(root))) return readFolder(folder);

  const files = has('pyproject.toml') || has('package.json') ? await readFolder(folder) : undefined;
  if (files && (await runtimesOf(files)).length > 0) return files;
  // An earlier deploy may have named one. The wrong folder is the likelier fault, so no other is reported in its place.
  const agent = await api.query(ENTRYPOINTS, { environment, name }).catch(() => null);
  if (has(agent?.activeVersion?.entrypoint) || has(agent?.latestVersion?.entrypoint))
    return files ?? readFolder(folder);
  const served = SERVED.find(({ marker }) => has(marker));
  if (served) {
    const message = `${served.marker} only defines what its framework's server would serve, and Pawl runs a script. Add ${served.remedy}.`;
    throw CliError.of('NO_ENTRYPOINT', message);
  }
  throw CliError.of(
    'NO_ENTRYPOINT',
    `There is no agent.py or agent.ts in ${root}. Name another file with --entrypoint, or start an agent with \`pawl init\`.`,
  );
}

/** The file that the agent's latest version starts at, if the folder has it. A key that cannot read that gets none. */
export async function findKeptEntrypoint(
  { api, environment }: Session,
  name: string,
  folder: string,
): Promise<string | undefined> {
  const agent = await api.query(ENTRYPOINTS, { environment, name }).catch(() => null);
  const kept = agent?.latestVersion?.entrypoint;
  return kept && existsSync(join(folder, kept)) ? kept : undefined;
}

/** The runtime of the agent that a folder holds already, if it holds one. */
export async function findRuntime(folder: string): Promise<RuntimeName | undefined> {
  const usual = await findEntrypoint(folder);
  if (usual) return RUNTIMES.find((each) => SOURCE_FILE[each].test(usual.toLowerCase()));
  const hasManifest = ['pyproject.toml', 'package.json'].some((name) => existsSync(join(folder, name)));
  return hasManifest ? (await runtimesOf(await readFolder(folder)))[0] : undefined;
}

/** The runtime of a new agent. */
export async function runtimeOf(files: Upload[], named?: string | null): Promise<RuntimeName> {
  const [runtime, other] = named
    ? RUNTIMES.filter((each) => SOURCE_FILE[each].test(named))
    : await runtimesOf(files);
  if (runtime && !other) return runtime;
  throw CliError.of(
    'NO_ENTRYPOINT',
    'A new agent needs exactly one of agent.py and agent.ts, at the top of its folder, or a source file as its --entrypoint.',
  );
}

async function runtimesOf(files: Upload[]): Promise<RuntimeName[]> {
  const usual = RUNTIMES.filter((each) => files.some(({ path }) => path.toLowerCase() === ENTRYPOINT[each]));
  if (usual.length > 0) return usual;
  // Loading the readers of manifests takes longer than all the rest of a small deploy.
  const { entrypointOf } = await import('../../runtimes/entrypoint.js');
  const tree = new Map(
    files.map(({ path, content, base64 }) => [path, Buffer.from(content, base64 ? 'base64' : 'utf8')]),
  );
  return RUNTIMES.filter((each) => entrypointOf(each, tree));
}
