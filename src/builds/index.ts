export { IMAGE_PART } from './archives.js';
export * from './build-failure.js';
export * from './builder.js';
export * from './builds.module.js';
export * from './builds.service.js';
export * from './images.service.js';
export { forgetLayers, lockDigestOf } from './layers.js';
export { sandboxFor } from './sandbox-probes.js';
export * from './time-limit.js';
