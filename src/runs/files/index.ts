export { RUN_FILE, type RunFile, type StoredFile } from './file.entity.js';
export { DELETE_SPARE_FILES, READ_UNHELD_FILES } from './file.store.js';
export * from './files.module.js';
export * from './files.service.js';
export * from './run-files.js';
