import { LRUCache } from 'lru-cache';
import { MIB, serveTasks, type Fault, type Json } from '../../platform/pure.js';
import { compileCheck, type Check, type Subject } from './compile-check.js';
import { linkedFrom } from './link.js';

const compiled = new LRUCache<string, Check>({
  maxSize: 16 * MIB,
  max: 100,
  sizeCalculation: (_, schema) => schema.length,
  memoMethod: (schema) => compileCheck(linkedFrom(schema)),
});

const tasks = {
  /** The two come as text, which is quicker to send than their many small parts. */
  check: (schema: string, value: string, subject: Subject): Fault[] =>
    compiled.memo(schema)(JSON.parse(value) as Json, subject),
};
export type SchemaTasks = typeof tasks;

serveTasks(tasks);
