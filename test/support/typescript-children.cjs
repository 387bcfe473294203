// Jest compiles TypeScript only for itself. This lets a process that the server starts run from the sources too.
const { pathToFileURL } = require('node:url');

const hooks = pathToFileURL(`${__dirname}/typescript-hooks.mjs`);
const register = `import { register } from 'node:module'; register('${hooks}');`;
process.execArgv.push(`--import=data:text/javascript,${encodeURIComponent(register)}`);
