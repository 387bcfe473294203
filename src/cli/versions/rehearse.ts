import { setTimeout as delay } from 'node:timers/promises';
import { InvalidArgumentError, Option } from '@commander-js/extra-typings';
import { moment, oneOf, RUN_ID, versionNumber, wholeNumber } from '../arguments.js';
import { CliError, EXIT } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { during } from '../terminal.js';
import { onAgent } from './on-agent.js';

const REHEARSE = graphql(`mutation AgentRehearse($input: AgentRehearseInput!) { agentRehearse(input: $input) {
  rehearsal { id version { id } } userErrors { code message field stage file line } } }`);
const PROGRESS = graphql(`query RehearsalProgress($versionId: ID!, $id: ID) {
  version(id: $versionId) { rehearsal(id: $id) { finishedAt waitingFor } } }`);

const POLL_MS = { shortest: 20, longest: 500 };

/** Polling adds about a tenth to the time of a rehearsal, however short that is. */
const pauseAfter = (elapsedMs: number): number =>
  Math.min(Math.max(elapsedMs / 10, POLL_MS.shortest), POLL_MS.longest);

function dollars(text: string): number {
  if (/^\d{1,6}(\.\d+)?$/.test(text) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError('It must be an amount of US dollars, such as 0.50.');
}

export function addRehearseCommand(program: Program): void {
  onAgent(
    program,
    'rehearse',
    'play recorded runs on a version, with no side effect',
    'pawl rehearse triage v5',
    'pawl rehearse triage v5 --since 7d --status failed',
    `pawl rehearse triage v5 --run ${RUN_ID}`,
    'pawl rehearse triage v5 -n 50 --live-models --max-cost 2',
  )
    .argument('<version>', 'its number', versionNumber)
    .option(
      '-n, --count <count>',
      'so many of the latest runs (default: those that a deploy takes)',
      wholeNumber,
    )
    .option('--since <age>', 'the runs of the last 30m, 12h or 7d', moment)
    .option(
      '-s, --status <status>',
      'succeeded, which is the default, or failed',
      oneOf('SUCCEEDED', 'FAILED'),
    )
    .addOption(new Option('--run <ids...>', 'just these runs').conflicts(['count', 'since', 'status']))
    .option('--live-models', 'send new prompts to the real model')
    .option('--max-cost <usd>', 'what live models may cost together', dollars)
    .option('--strict', 'exit with 1 unless every verdict is SAME, and not only after a crash')
    .action(async (agent, number, { run: runIds, liveModels = false, maxCost, strict, ...choice }) => {
      if (liveModels !== (maxCost !== undefined))
        throw CliError.of('USAGE', '--live-models and --max-cost go together.', EXIT.usage);
      const session = new Session(program.opts());
      const { rehearsal: started } = await session.api.mutate(REHEARSE, {
        ...choice,
        environment: session.environment,
        agent,
        versionNumber: number,
        runIds,
        liveModels: maxCost === undefined ? null : { maxCostUsd: maxCost },
        wait: false,
      });
      const which = { versionId: started.version.id, id: started.id };
      await during(`Rehearsing ${agent} v${number}`, async () => {
        const since = performance.now();
        for (let said: string | null = null; ; await delay(pauseAfter(performance.now() - since))) {
          const progress = (await session.api.query(PROGRESS, which))?.rehearsal;
          if (progress?.finishedAt !== null) return;
          if (progress.waitingFor && progress.waitingFor !== said)
            session.progress(`Waiting for a worker that can rehearse this. ${progress.waitingFor}\n`);
          said = progress.waitingFor;
        }
      });
      const { describeRehearsal, readRehearsal } = await import('./rehearsal-report.js');
      const rehearsal = await readRehearsal(session, which);
      session.answer({ agent, number, ...rehearsal }, describeRehearsal(rehearsal));
      const { verdict, cases, runCount } = rehearsal;
      const isAllSame = cases.length === runCount && cases.every((each) => each.verdict === 'SAME');
      if (verdict === 'CRASHED' || (strict && !isAllSame)) process.exitCode = EXIT.refused;
    });
}
