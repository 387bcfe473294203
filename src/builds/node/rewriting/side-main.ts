import { serveTasks } from '../../../platform/pure.js';
import { emitDecoratorMetadata } from './decorator-metadata.js';
import { rewriteModuleCalls } from './module-calls.js';

const tasks = { rewriteModuleCalls, emitDecoratorMetadata };
export type SourceTasks = typeof tasks;

serveTasks(tasks);
