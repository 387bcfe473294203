// The command line loads these too.
export * from './line.js';
export * from './messages.js';
