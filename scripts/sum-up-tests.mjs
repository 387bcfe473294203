// Reads Vitest's JSON reports, and prints each failure with the start of its message, and then the totals.
import { readFileSync } from 'node:fs';
import { relative } from 'node:path';

const MESSAGE_CHARACTERS = 700;

const files = process.argv.slice(2).flatMap((path) => JSON.parse(readFileSync(path, 'utf8')).testResults);
const tests = files.flatMap(({ name, assertionResults }) =>
  assertionResults.map((test) => ({ ...test, file: name })),
);
const withStatus = (wanted) => tests.filter(({ status }) => status === wanted);
const tell = (file, what, message) =>
  console.log(`FAILED ${relative('.', file)}: ${what}\n${message.slice(0, MESSAGE_CHARACTERS)}\n`);

for (const { name, message } of files) if (message) tell(name, 'outside its tests', message);
for (const { file, fullName, failureMessages } of withStatus('failed'))
  tell(file, fullName, failureMessages.join('\n'));
console.log(`${withStatus('passed').length} passed, ${withStatus('failed').length} failed`);
