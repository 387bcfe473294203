export { Player } from './player.js';
export { Verdict } from './rehearsal.entity.js';
export * from './rehearsal-stage.js';
export * from './rehearsals.module.js';
export * from './rehearsals.service.js';
export { compare, errorOf } from './verdict.js';
