import { serveTasks } from '../../platform/pure.js';
import { extractParams } from './extract.js';
import { resolveParams } from './resolve.js';

const tasks = { extractParams, resolveParams };
export type ParamsTasks = typeof tasks;

serveTasks(tasks);
