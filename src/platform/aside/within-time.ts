import { createContext, Script } from 'node:vm';
import { hasCode } from '../errors.js';

const context = createContext({ work: undefined });
const script = new Script('work()');

/** Null when the time ran out. Only `vm` can stop code that never yields, and it may stop it anywhere. */
export function withinTime<T>(timeoutMs: number, work: () => T): { result: T } | null {
  context.work = work;
  try {
    return { result: script.runInContext(context, { timeout: timeoutMs }) as T };
  } catch (error) {
    if (hasCode(error, 'ERR_SCRIPT_EXECUTION_TIMEOUT')) return null;
    throw error;
  } finally {
    context.work = undefined;
  }
}
