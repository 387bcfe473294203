import type { Command } from '@commander-js/extra-typings';
import { examples, RUN_ID } from '../arguments.js';
import { CliError } from '../cli-error.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { timeOf } from '../terminal.js';

const PIN = graphql(`mutation RunPin($input: RunPinInput!) { runPin(input: $input) {
  run { id agent { name } } userErrors { code message field stage file line } } }`);
const PINNED = graphql(`query PinnedRuns($environment: String, $agent: String!) {
  agent(environment: $environment, name: $agent) { pinnedRuns { id status error { code message } createdAt } } }`);

export function addPinCommands(program: Program, runs: Pick<Command, 'command'>): void {
  const setPinned = async (id: string, pinned: boolean): Promise<void> => {
    const session = new Session(program.opts());
    const { run } = await session.api.mutate(PIN, { id, pinned });
    const text = pinned
      ? `Every deploy of ${run.agent?.name} now rehearses this run.`
      : 'The run is no longer pinned.';
    session.answer({ id: run.id, pinned }, text);
  };

  runs
    .command('pin')
    .description('keep a run, and rehearse it at every deploy')
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl runs pin ${RUN_ID}`))
    .action((id) => setPinned(id, true));

  runs
    .command('unpin')
    .description('let go of a pinned run')
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl runs unpin ${RUN_ID}`))
    .action((id) => setPinned(id, false));

  runs
    .command('pinned')
    .description("list an agent's pinned runs")
    .argument('<agent>')
    .addHelpText('after', examples('pawl runs pinned triage'))
    .action(async (agent) => {
      const session = new Session(program.opts());
      const found = await session.query(PINNED, { agent });
      if (!found) throw CliError.of('AGENT_NOT_FOUND', `There is no agent "${agent}".`);
      session.list(
        found.pinnedRuns,
        {
          RUN: ({ id }) => id,
          STATUS: ({ status, error }) => (error ? `${status} (${error.code})` : status),
          DISPATCHED: ({ createdAt }) => timeOf(createdAt),
        },
        'No run is pinned.',
      );
    });
}
