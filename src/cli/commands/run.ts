import { InvalidArgumentError } from '@commander-js/extra-typings';
import { cancel, run } from '../actions/run.js';
import { examples, RUN_ID, versionNumber } from '../arguments.js';
import { readObject } from '../input.js';
import { Session, type Program } from '../session.js';

export function addRunCommands(program: Program): void {
  program
    .command('run')
    .description('run an agent or a workflow, and show its log and result')
    .argument('<name>', "the agent's name")
    .option('--workflow', "the name is a workflow's")
    .option('-p, --param <name=value>', 'one param, as text; may be repeated', addPair, {})
    .option('--params <json>', 'all of the params: a JSON object, @file, or @- for stdin')
    .option('--idempotency-key <key>', 'a repeat with this key starts no second run')
    .option('--at <version>', 'run this built version, whichever one is serving', versionNumber)
    .option('--sticky-key <key>', 'during a canary, runs with the same key get the same version')
    .option('--no-wait', "print the run's id at once")
    .addHelpText(
      'after',
      examples(
        'pawl run greeter -p name=world',
        'pawl run --workflow onboard',
        'pawl run triage --params @ticket.json --json',
      ),
    )
    .action(async (name, { param, params = '{}', at, ...options }) => {
      await run(new Session(program.opts()), name, {
        ...options,
        versionNumber: at,
        params: { ...(await readObject(params)), ...param },
      });
    });

  program
    .command('cancel')
    .description('end a run')
    .argument('<run-id>')
    .addHelpText('after', examples(`pawl cancel ${RUN_ID}`))
    .action((id) => cancel(new Session(program.opts()), id));
}

export function addPair(pair: string, earlier: Record<string, string>): Record<string, string> {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}
