import { launch, refuseOutsideRun, send } from './channel.js';
import { OutputError } from './errors.js';
import { findLoss } from './json.js';

/** Sets the run's JSON result. The last call wins. */
export function output(value: unknown = null): void {
  refuseOutsideRun('output');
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
