// The Pawl SDK, imported as 'pawl/agent'. It is in every sandbox, and needs no dependency.
import { launch, RunEnding, send } from './channel.js';
import * as gateway from './gateway.js';
import { findLoss } from './json.js';
import { currentScope, runIn, Scope, shorten } from './places.js';
import { Turn } from './turns.js';

/** The run's params, checked against PARAMS and with its defaults filled in. */
export const params: Record<string, unknown> = launch.params;

/** The id of the model that the run's snapshot gives this agent. */
export const model: string | null = launch.model ?? null;

/** A call that the gateway refused, that failed, or whose tool did not answer with a 2xx status. */
export class CallError extends RunEnding {
  override readonly name = 'CallError';
  readonly runCode: string;

  constructor(
    /** Such as NOT_GRANTED or APPROVAL_REJECTED. TOOL_ERROR comes with the tool's status and body. */
    readonly code: string,
    message: string,
    readonly status?: number,
    readonly body?: string,
  ) {
    super(`${code}: ${message}`);
    this.runCode = code === 'APPROVAL_REJECTED' || code === 'OUTCOME_UNKNOWN' ? code : 'AGENT_ERROR';
  }
}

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

/** Runs `fn` once in the whole run. A resumed run gets its value, which has to be JSON, from the journal. */
export async function step<Value>(name: string, fn: () => Value | Promise<Value>): Promise<Value> {
  const outer = currentScope();
  const occurrence = shorten([outer.name, name, outer.count(`step ${name}`)].join());
  const { status, text } = await post('/step/begin', JSON.stringify(name));
  const json = status === 201 ? await runIn(new Scope(occurrence, text), () => runStep(name, fn)) : text;
  await new Promise<void>((resolve) => new Turn(occurrence, { ms: 0, exact: true }, resolve).keepAlive());
  // The first run reads it back too, so that it sees what a replay will.
  return (json === '' ? undefined : JSON.parse(json)) as Value;
}

/** A base URL through which any HTTP client reaches the tool, under the same rules as `call`. */
export function toolUrl(name: string): string {
  return `${gateway.ORIGIN}/tools/${name}`;
}

async function runStep(name: string, fn: () => unknown): Promise<string> {
  try {
    const value = await fn();
    const loss = value !== undefined && findLoss(value, `The value of step "${name}"`);
    if (loss) throw new CallError('NOT_JSON', loss);
    const json = JSON.stringify(value) ?? '';
    await post('/step/finish', json);
    return json;
  } catch (error) {
    await post('/step/fail', '');
    throw error;
  }
}

async function post(path: string, body: string): Promise<gateway.Reply> {
  const reply = await gateway.post(path, body);
  if (!reply.headers['pawl-error']) return reply;
  const { code, message } = (JSON.parse(reply.text) as { error: { code: string; message: string } }).error;
  throw new CallError(code, message.slice(code.length + 2));
}
