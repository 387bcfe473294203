export * from './flag-source.js';
export * from './flags.module.js';
export { FlagType } from './flags.resolver.js';
export { FlagsService, type Flag } from './flags.service.js';
