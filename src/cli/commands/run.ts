import { readFile } from 'node:fs/promises';
import { buffer } from 'node:stream/consumers';
import { InvalidArgumentError } from '@commander-js/extra-typings';
import { cancel, run } from '../actions/run.js';
import { examples } from '../arguments.js';
import { CliError, EXIT } from '../cli-error.js';
import { Session, type Program } from '../session.js';

export function addRunCommands(program: Program): void {
  program
    .command('run')
    .description('run an agent, and show its log and its result')
    .argument('<agent>')
    .option('-p, --param <name=value>', 'one param, as text; may be repeated', addPair, {})
    .option('--params <json>', 'all of the params: a JSON object, @file, or @- for stdin')
    .option('--idempotency-key <key>', 'a repeat with this key starts no second run')
    .option('--no-wait', "print the run's id at once")
    .addHelpText(
      'after',
      examples('pawl run greeter -p name=world', 'pawl run triage --params @ticket.json --json'),
    )
    .action(async (agent, { param, params = '{}', ...options }) => {
      await run(new Session(program.opts()), agent, {
        ...options,
        params: { ...(await readObject(params)), ...param },
      });
    });

  program
    .command('cancel')
    .description('end a run')
    .argument('<run-id>')
    .action((id) => cancel(new Session(program.opts()), id));
}

function addPair(pair: string, earlier: Record<string, string>): Record<string, string> {
  const at = pair.indexOf('=');
  if (at < 1) throw new InvalidArgumentError('Write it as name=value.');
  return { ...earlier, [pair.slice(0, at)]: pair.slice(at + 1) };
}

/** Reads a JSON object that is given inline, as `@file`, or as `@-` for stdin. */
export async function readObject(given: string): Promise<object> {
  let text = given;
  if (given.startsWith('@')) {
    const { decodeText } = await import('../../platform/text.js');
    text = decodeText(
      await (given === '@-' ? buffer(process.stdin) : readFile(given.slice(1))),
      given.slice(1),
    );
  }
  try {
    const value: unknown = JSON.parse(text);
    if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  } catch (error) {
    throw CliError.of('INVALID_INPUT', `This is not JSON: ${(error as Error).message}`, EXIT.usage);
  }
  throw CliError.of('INVALID_INPUT', 'The JSON must be an object.', EXIT.usage);
}
