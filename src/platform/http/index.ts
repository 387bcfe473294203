export * from './http-client.js';
export * from './http-error.js';
export * from './http.settings.js';
export { Proxies } from './proxy.js';
