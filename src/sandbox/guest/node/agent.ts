// The Pawl SDK, imported as 'pawl/agent'. It is in every sandbox, and needs no dependency.
import { launch } from './channel.js';

export { call, toolUrl } from './call.js';
export { emit } from './emit.js';
export { CallError, OutputError } from './errors.js';
export { output } from './output.js';
export { step } from './step.js';

/** The run's params, checked against PARAMS and with its defaults filled in. */
export const params: Record<string, unknown> = launch.params;

/** The id of the model that the run's snapshot gives this agent. */
export const model: string | null = launch.model ?? null;
