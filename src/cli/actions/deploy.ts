import type { Fault } from '../../platform/index.js';
import { CliError } from '../cli-error.js';
import type { Upload } from '../folder.js';
import type { Session } from '../session.js';
import { color, during, plain } from '../terminal.js';
import { describeRelease } from './versions.js';

interface Version {
  id: string;
  number: number;
  status: string;
  errors: Fault[];
  agent: { activeVersion: { number: number } | null };
}

export interface DeployOptions {
  upgrade?: boolean;
  note?: string;
  activate?: boolean;
  canary?: { percent: number; minRuns?: number };
  expectedVersion?: number;
}

const BUILD_PROGRESS = `subscription ($id: ID!) { buildProgress(versionId: $id) {
  log version { id number status errors { code message field stage file line } agent { activeVersion { number } } } } }`;

/** Deploys the files, creating the agent on first use, and shows the build as it goes. */
export async function deploy(
  session: Session,
  agent: string,
  files: Upload[],
  options: DeployOptions = {},
): Promise<void> {
  let version = await during(`Uploading ${agent}`, () => save(session, agent, files, options));
  const place = session.environment ? `${session.api.url}, in ${session.environment}` : session.api.url;
  session.progress(color.dim(`Saved ${agent} v${version.number} on ${place}\n`));
  for await (const news of session.api.subscribe<{ log: string; version: Version }>(BUILD_PROGRESS, {
    id: version.id,
  })) {
    if (news.log) session.progress(color.dim(plain(news.log)));
    version = news.version;
  }
  const { number, status, errors } = version;
  const serving = version.agent.activeVersion?.number;
  const stillServing = serving ? `v${serving} is still serving.` : 'Nothing is serving yet.';
  if (status === 'FAILED') {
    session.progress(`v${number} failed. ${stillServing}\n`);
    throw new CliError(errors);
  }
  const text =
    describeRelease(agent, version) ?? `${agent} v${number} is built, and ${status}. ${stillServing}`;
  session.answer({ agent, number, status, serving }, text);
}

async function save(
  { api, environment }: Session,
  agent: string,
  files: Upload[],
  options: DeployOptions,
): Promise<Version> {
  const input = { ...options, environment, agent, files, wait: false };
  const send = async (): Promise<Version> =>
    (await api.mutate<{ version: Version }>('agentDeploy', input, 'version { id number }')).version;
  try {
    return await send();
  } catch (error) {
    if (!(error instanceof CliError) || error.faults[0]?.code !== 'AGENT_NOT_FOUND') throw error;
    await api.mutate('agentCreate', { environment, name: agent, runtime: runtimeOf(files) });
    return send();
  }
}

function runtimeOf(files: Upload[]): string {
  const has = (name: string): boolean => files.some(({ path }) => path.toLowerCase() === name);
  if (has('agent.py') !== has('agent.ts')) return has('agent.py') ? 'PYTHON' : 'NODE';
  throw CliError.of(
    'NO_ENTRYPOINT',
    'A new agent needs exactly one of agent.py and agent.ts, at the top of its folder.',
  );
}
