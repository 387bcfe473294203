// The Pawl SDK, imported as 'pawl/agent'. It is in every sandbox, and needs no dependency.
// CommonJS has to be able to `require` it, so nothing that it loads may `await` at the top.
import { launch, refuseOutsideRun } from './channel.js';
import type { Run } from './run.js';

export { call, toolUrl } from './call.js';
export { Child, start } from './children.js';
export { emit } from './emit.js';
export { CallError, OutputError } from './errors.js';
export { attach, type Attachment } from './files.js';
export { output } from './output.js';
export { session, state, type State } from './state.js';
export { step } from './step.js';
export { ask, callbackUrl, sleep, sleepUntil, wait, type Field } from './waits.js';

/** Stands for `params` or `run` outside a run, so that a module can be imported that only names them. */
function absent<Value extends object>(name: string): Value {
  const refuse = (): never => refuseOutsideRun(name) as never;
  return new Proxy({} as Value, { get: refuse, has: refuse, ownKeys: refuse });
}

/** The run's params, checked against PARAMS and with its defaults filled in. A file is given as its path. */
export const params: Record<string, unknown> = launch ? launch.params : absent('params');

/** The id of the model that the run's snapshot gives this agent. */
export const model: string | null = launch?.model ?? null;

/** What the run knows of itself. */
export const run: Readonly<Run> = launch ? launch.run : absent('run');
