export * from './http-client.js';
export * from './http-error.js';
