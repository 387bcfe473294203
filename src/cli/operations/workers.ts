import { InvalidArgumentError } from '@commander-js/extra-typings';
import { examples, wholeNumber } from '../arguments.js';
import { graphql } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { logFormatOf } from './server.js';

const WORKERS = graphql(`query Workers {
  workers { id host pid startedAt seenAt draining lanes { name slots busy } lacks { need cause } } }`);
const LIMITS = graphql(`query ConcurrencyLimits($environment: String, $first: Int, $after: String) {
  concurrencyLimits(environment: $environment, first: $first, after: $after) {
    nodes { agent maxRuns } pageInfo { hasNextPage endCursor } } }`);
const SET_LIMIT = graphql(`mutation ConcurrencyLimitSet($input: ConcurrencyLimitSetInput!) {
  concurrencyLimitSet(input: $input) { userErrors { code message field stage file line } } }`);

export function addWorkerCommands(program: Program): void {
  program
    .command('worker')
    .description('build and run agents from DATABASE_URL, without serving the API')
    .option('--host <address>', 'the address for probes and metrics (default: PAWL_HOST, or 127.0.0.1)')
    .option('--port <number>', 'their port (default: PAWL_WORKER_PORT, or none)', wholeNumber)
    .addHelpText('after', examples('pawl worker', 'pawl worker --port 4748'))
    .action(async (options) =>
      (await import('../../server/index.js')).work({ ...options, ...logFormatOf(program) }),
    );

  program
    .command('workers')
    .description('list the live workers, and how busy they are (admin)')
    .addHelpText('after', examples('pawl workers'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.query(WORKERS, {}),
        {
          HOST: ({ host }) => host,
          PID: ({ pid }) => pid,
          STATE: ({ draining }) => (draining ? 'draining' : 'working'),
          BUSY: ({ lanes }) => lanes.map(({ name, busy, slots }) => `${name} ${busy}/${slots}`).join(', '),
          LACKS: ({ lacks }) => lacks.map(({ need }) => need).join(', '),
        },
        'No worker is alive, so nothing is built or run. Start one: pawl worker',
      );
    });

  addLimitCommands(program);
}

function addLimitCommands(program: Program): void {
  const limits = program.command('limits').description('limit how many runs are under way at a time');

  limits
    .command('list', { isDefault: true })
    .description("list the environment's limits")
    .addHelpText('after', examples('pawl limits list'))
    .action(async () => {
      const session = new Session(program.opts());
      session.list(
        await session.all(LIMITS, {}),
        { AGENT: ({ agent }) => agent ?? '(all together)', 'MAX RUNS': ({ maxRuns }) => maxRuns },
        "None is set. An agent may take three quarters of the workers' slots.",
      );
    });

  limits
    .command('set')
    .description('set or remove the limit of an agent, or of the whole environment (admin)')
    .argument('<max>', 'the most runs at a time, or "none"', maxOrNone)
    .option('--agent <name>', 'the agent (default: all of the environment together)')
    .addHelpText(
      'after',
      examples('pawl limits set 1 --agent greeter', 'pawl limits set 40', 'pawl limits set none'),
    )
    .action(async (max, { agent }) => {
      const session = new Session(program.opts());
      const maxRuns = max === 'none' ? null : max;
      await session.api.mutate(SET_LIMIT, { environment: session.environment, agent, maxRuns });
      const limit = maxRuns === null ? 'no limit of its own' : `a limit of ${maxRuns} at a time`;
      session.answer({ agent: agent ?? null, maxRuns }, `${agent ?? 'The environment'} has ${limit}.`);
    });
}

function maxOrNone(text: string): number | 'none' {
  if (/^none$/i.test(text)) return 'none';
  if (/^\d+$/.test(text)) return wholeNumber(text);
  throw new InvalidArgumentError('It must be a whole number, or "none".');
}
