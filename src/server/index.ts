export * from './dev.js';
export * from './schema.js';
export * from './serve.js';
export * from './server.js';
export * from './server.settings.js';
