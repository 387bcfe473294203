// Runs npm, which is this sandbox's only package.
const CLI = '/node_modules/npm/bin/npm-cli.js';

await import(CLI);

export {};
