import { examples, RUN_ID } from '../arguments.js';
import { graphql } from '../graphql.js';
import { readJson } from '../input.js';
import { Session, type Program } from '../session.js';
import { plain } from '../terminal.js';
import { follow, MAX_WAIT } from './follow.js';
import { RUN } from './run-record.js';

const SIGNAL = graphql(
  `mutation RunSignal($input: RunSignalInput!) { runSignal(input: $input) {
    run { ...Run } userErrors { code message field stage file line } } }`,
  [RUN],
);

export function addSignalCommand(program: Program): void {
  program
    .command('signal')
    .description('send a signal to a run; one that comes before its `wait` is kept')
    .argument('<run-id>')
    .argument('<name>', 'the name that the agent gives to `wait`')
    .argument('[payload]', 'what `wait` returns: JSON, @file, or @- for stdin')
    .option('--idempotency-key <key>', 'a repeat with this key is taken only once')
    .option('--wait', 'follow the run to its end')
    .option(...MAX_WAIT)
    .addHelpText('after', examples(`pawl signal ${RUN_ID} paid '{"amount": 40}' --wait`))
    .action(async (id, name, given, { idempotencyKey, wait, maxWait }) => {
      const session = new Session(program.opts());
      const payload = given === undefined ? undefined : await readJson(given);
      const { run } = await session.api.mutate(SIGNAL, { id, name, payload, idempotencyKey });
      if (wait) return follow(session, run.id, maxWait);
      session.answer(run, plain(`Sent "${name}" to run ${run.id}.`));
    });
}
