import { refuseOutsideRun } from './channel.js';
import { CallError } from './errors.js';
import { ORIGIN } from './gateway.js';
import { findLoss } from './json.js';
import { post } from './request.js';

/**
 * Calls `tool.<name>.<operation>`, and gives its JSON or else its text. Throws `CallError`.
 * If the call needs approval, the run is suspended here. It starts again from the top once that is decided.
 */
export async function call<Result = unknown>(uses: string, args: object = {}): Promise<Result> {
  const loss = findLoss(args, 'arguments');
  if (loss) throw new CallError('ARGUMENTS_INVALID', loss);
  const { headers, text } = await post('/call', JSON.stringify({ uses, args }));
  const status = Number(headers['pawl-status']);
  if (status >= 300)
    throw new CallError('TOOL_ERROR', `${uses} answered ${status}: ${text.slice(0, 300)}`, status, text);
  return (headers['content-type'] === 'application/json' ? JSON.parse(text) : text) as Result;
}

/** A base URL through which any HTTP client reaches the tool, under the same rules as `call`. */
export function toolUrl(name: string): string {
  refuseOutsideRun('toolUrl');
  return `${ORIGIN}/tools/${name}`;
}
