// Vitest compiles TypeScript only for itself. This lets a process that the server starts run from the sources too.
import { pathToFileURL } from 'node:url';

const hooks = pathToFileURL(`${import.meta.dirname}/typescript-hooks.mjs`);
const register = `import { register } from 'node:module'; register('${hooks.href}', { data: '${process.env.TEST_FOLDER}' });`;
process.execArgv = [`--import=data:text/javascript,${encodeURIComponent(register)}`];
