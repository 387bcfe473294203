export * from './revocation.entity.js';
export { readStanding, type Standing } from './standing.js';
