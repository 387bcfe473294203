import { basename, resolve } from 'node:path';
import { Option } from '@commander-js/extra-typings';
import { examples, versionNumber } from '../arguments.js';
import { CliError } from '../cli-error.js';
import type { Upload } from '../folder.js';
import { graphql, type InputOf } from '../graphql.js';
import { offeringPackages } from '../operations/allow.js';
import { Session, type Program } from '../session.js';
import { color, during, plain } from '../terminal.js';
import { CANARY, canaryInput, describeRelease, MIN_RUNS } from '../versions/releases.js';
import { CREATE_AGENT } from './agents.js';
import { noticeWaitForSlot } from './build-slot.js';

const DEPLOY = graphql(`mutation AgentDeploy($input: AgentDeployInput!) { agentDeploy(input: $input) {
  version { id number } userErrors { code message field stage file line } } }`);
const BUILD_PROGRESS =
  graphql(`subscription BuildProgress($id: ID!) { buildProgress(versionId: $id) { log version {
  id number status errors { code message field stage file line } warnings { code message file line }
  agent { activeVersion { number } } } } }`);

type DeployOptions = Omit<InputOf<typeof DEPLOY>, 'agent' | 'files'>;

export function addDeployCommands(program: Program): void {
  program
    .command('deploy')
    .description('validate, build, rehearse and activate the agent in a folder')
    .argument('[dir]', "the agent's folder", '.')
    .option('-a, --agent <name>', "the agent (default: the folder's name)")
    .option(
      '--entrypoint <file>',
      'the file that runs as the agent, from the top of the folder; later deploys keep it',
    )
    .option('-m, --note <text>', 'a few words on what changed')
    .option('--upgrade', 'resolve the requirements again, even if they are unchanged')
    .option('--no-activate', 'build it, and leave it READY for `pawl promote`')
    .option('--no-rehearse', 'skip the rehearsal on recent runs')
    .option(...CANARY)
    .option(...MIN_RUNS)
    .addOption(
      new Option('--expect <version>', 'refuse if this version has been overtaken or undone')
        .argParser(versionNumber)
        .conflicts('watch'),
    )
    .option('-w, --watch', 'deploy again whenever a file changes')
    .addHelpText(
      'after',
      examples(
        'pawl deploy',
        'pawl deploy --watch',
        'pawl deploy --entrypoint src/main.ts',
        'pawl deploy --canary 10',
        'pawl deploy agents/triage -m "Shorter prompt"',
      ),
    )
    .action(async (dir, { agent = basename(resolve(dir)), watch, canary, minRuns, expect, ...rest }) => {
      const options = { ...rest, canary: canaryInput(canary, minRuns), expectedVersion: expect };
      const session = new Session(program.opts());
      const send = (files: Upload[]): Promise<void> =>
        offeringPackages(session, { agent, folder: dir, files }, () =>
          deploy(session, agent, files, options),
        );
      const { readAgentFolder } = await import('./agent-folder.js');
      const read = (): Promise<Upload[]> => readAgentFolder(session, agent, dir, rest.entrypoint);
      if (watch) await (await import('./watch.js')).deployOnChange(session, dir, read, send);
      else await send(await read());
    });
}

/** Deploys the files, creating the agent on first use, and shows the build as it goes. */
export async function deploy(
  session: Session,
  agent: string,
  files: Upload[],
  options: DeployOptions = {},
): Promise<void> {
  await followBuild(
    session,
    agent,
    await during(`Uploading ${agent}`, () => save(session, agent, files, options)),
  );
}

/** Shows the build of a version that has just been saved, and answers with what came of it. */
export async function followBuild(
  session: Session,
  agent: string,
  { id, number }: { id: string; number: number },
): Promise<void> {
  const place = session.environment ? `${session.api.url}, in ${session.environment}` : session.api.url;
  session.progress(color.dim(`Saved ${agent} v${number} on ${place}\n`));
  noticeWaitForSlot(session, id);
  let version;
  for await (const news of session.api.subscribe(BUILD_PROGRESS, () => ({ id }))) {
    if (news.log) session.progress(plain(news.log).replace(/.+/g, tint));
    version = news.version;
  }
  if (!version) throw CliError.of('ERROR', `The server did not report on the build of v${number}.`);
  const { status, errors, warnings } = version;
  const serving = version.agent.activeVersion?.number;
  const stillServing = serving ? `v${serving} is still serving.` : 'Nothing is serving yet.';
  if (status === 'FAILED') {
    session.progress(`v${number} failed. ${stillServing}\n`);
    throw new CliError(errors);
  }
  if (errors.length > 0) {
    const { describeCase, readRehearsal } = await import('../versions/rehearsal-report.js');
    const { cases } = await readRehearsal(session, { versionId: id });
    const crash = cases.find(({ verdict }) => verdict === 'CRASHED');
    session.progress(
      `${crash?.details ? `${describeCase(crash)}\n` : ''}v${number} did not go live. ${stillServing}\n`,
    );
    throw new CliError(errors);
  }
  const text =
    describeRelease(agent, version) ?? `${agent} v${number} is built, and ${status}. ${stillServing}`;
  session.answer({ agent, number, status, serving, ...(warnings.length > 0 && { warnings }) }, text);
}

const tint = (line: string): string => (line.startsWith('Warning: ') ? color.yellow(line) : color.dim(line));

async function save(
  { api, environment }: Session,
  agent: string,
  files: Upload[],
  options: DeployOptions,
): Promise<{ id: string; number: number }> {
  const input = { ...options, environment, agent, files, wait: false };
  const send = async () => (await api.mutate(DEPLOY, input)).version;
  try {
    return await send();
  } catch (error) {
    if (!(error instanceof CliError) || error.faults[0]?.code !== 'AGENT_NOT_FOUND') throw error;
    const runtime = await (await import('./agent-folder.js')).runtimeOf(files, options.entrypoint);
    await api.mutate(CREATE_AGENT, { environment, name: agent, runtime });
    return send();
  }
}
