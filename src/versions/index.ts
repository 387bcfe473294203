export { hasCodeWithoutVersion } from './activation.store.js';
export * from './activations.service.js';
export * from './bindings.service.js';
export * from './canary.js';
export * from './deploy-failure.js';
export { dropUnusedContents, readContent } from './file-content.store.js';
export * from './lifecycle.service.js';
export * from './params-reader.js';
export { checkDeclaration, predicateSchema } from './params/declaration.js';
export type * from './params/field.js';
export { jsonSchemaOf } from './params/json-schema.js';
export { comparisonsIn, holds } from './params/predicate.js';
export * from './params-check.js';
export { FILES_FOLDER, readingsOf } from './params/value.js';
export * from './pinned-requirements.store.js';
export * from './redeploy-error.js';
export * from './routing.service.js';
export type { Expected } from './save-checks.js';
export * from './saves.service.js';
export * from './single-file-packages.store.js';
export * from './version-images.js';
export {
  cancelSignal,
  MAX_LEFT_TO_RUNS,
  VersionStatus,
  type DeployIntent,
  type Version,
} from './version.entity.js';
export { VersionType } from './version.graphql.js';
export * from './versions.module.js';
export * from './versions.service.js';
export * from './versions.settings.js';
