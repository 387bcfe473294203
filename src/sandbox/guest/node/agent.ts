// The Pawl SDK, imported as 'pawl/agent'. It is in every sandbox, and needs no dependency.
import { launch, RunEnding, send } from './channel.js';
import { findLoss } from './json.js';

/** The run's params, checked against PARAMS and with its defaults filled in. */
export const params: Record<string, unknown> = launch.params;

/** The value cannot be the run's result as it is. */
export class OutputError extends RunEnding {
  override readonly name = 'OutputError';
  readonly runCode = 'OUTPUT_INVALID';
}

/** Sets the run's JSON result. The last call wins. */
export function output(value: unknown = null): void {
  const loss = findLoss(value, 'output');
  if (loss) throw new OutputError(loss);
  const bytes = Buffer.byteLength(JSON.stringify(value));
  if (bytes > launch.maxOutputBytes) {
    throw new OutputError(
      `The output has ${bytes} bytes, over the limit of ${launch.maxOutputBytes / 2 ** 20} MiB.`,
    );
  }
  send({ type: 'output', value });
}
