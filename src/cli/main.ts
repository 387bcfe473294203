#!/usr/bin/env node
import { readFileSync } from 'node:fs';
import { CommanderError } from '@commander-js/extra-typings';
import { CliError, EXIT } from './cli-error.js';
import { createProgram } from './program.js';
import { printError } from './terminal.js';

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

const manifest = readFileSync(new URL('../../../package.json', import.meta.url), 'utf8');
const program = createProgram().version((JSON.parse(manifest) as { version: string }).version);
try {
  await program.parseAsync();
} catch (error) {
  const json = program.opts().json === true;
  const isUsage = error instanceof CommanderError;
  // Commander has printed its own message.
  if (isUsage && (error.exitCode === 0 || !json)) process.exit(error.exitCode === 0 ? 0 : EXIT.usage);
  const failure = isUsage ? CliError.of('USAGE', error.message, EXIT.usage) : CliError.from(error);
  printError(failure, json);
  // A server that failed to boot may still hold connections.
  process.stdout.write('', () => process.exit(failure.exitCode));
}
