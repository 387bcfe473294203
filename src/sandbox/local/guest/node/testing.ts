// Runs an agent in a test, with given params and answers, and no server. It is imported as 'pawl/testing'.
import { spawn, type ChildProcessByStdio } from 'node:child_process';
import type { Socket } from 'node:net';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { fileURLToPath } from 'node:url';

// A test reads the arguments of its own agent's calls, and knows their shape.
// eslint-disable-next-line @typescript-eslint/no-explicit-any
type Loose = any;

/** A JSON value, a `CallError` for the agent to get, or a function of the call's arguments that gives either. */
export type Answer = ((args: Loose) => unknown) | object | string | number | boolean | null;

export interface Script {
  /** A param of type file is given as a path. */
  params?: Record<string, unknown>;
  /** By what `call` is given, such as `tool.shop.order`. */
  tools?: Record<string, Answer>;
  /** By method and address, such as `GET https://shop.example/orders`, or `GET tool.shop/orders` for `toolUrl`. */
  http?: Record<string, Answer>;
  /** In order: a text, or `{ tool_calls: [{ name, arguments }] }`. */
  models?: Answer[] | ((body: Loose) => unknown);
  state?: Record<string, unknown>;
  session?: string;
  sessionState?: Record<string, unknown>;
  /** The payloads of each name, in order. */
  signals?: Record<string, Answer[]>;
  /** To `ask`, in order. */
  answers?: Answer[];
  /** The output of each agent that it starts. */
  children?: Record<string, Answer>;
  env?: Record<string, string>;
  /** What the SDK gives as `model`. */
  model?: string;
  entrypoint?: string;
  /** In seconds. */
  timeout?: number;
}

export interface Result<Output = unknown> {
  output: Output;
  log: string;
  /** `uses` is a key of `tools` or `http`, or else `model`, `sleep`, `wait`, `ask` or `start`. */
  calls: { uses: string; args: Loose }[];
  state: Record<string, unknown>;
  sessionState: Record<string, unknown>;
  emitted: unknown[];
  attachments: Record<string, Uint8Array>;
}

/** The run failed, its params were refused, or it made a call that the test gives no answer to. */
export class AgentFailed extends Error {
  override readonly name = 'AgentFailed';

  constructor(
    readonly code: string,
    message: string,
    /** What it had done by then. */
    readonly result: Result,
  ) {
    super(`${code}: ${message}\n${result.log}`.trimEnd());
  }
}

interface Ended {
  result: Omit<Result, 'attachments'> & { attachments: Record<string, string> };
  error?: { code: string; message: string };
}

/** One serves all the tests of this process, one run at a time. */
let host:
  { child: ChildProcessByStdio<Writable, Readable, null>; lines: AsyncIterator<string, void> } | undefined;
let latest: Promise<unknown> = Promise.resolve();

/** Compiles the agent as a build does, and runs it in a process of its own. Throws `AgentFailed` unless it succeeds. */
export async function runAgent<Output = unknown>(
  folder: string | { href: string } = '.',
  script: Script = {},
): Promise<Result<Output>> {
  const path = typeof folder === 'string' ? resolve(folder) : fileURLToPath(folder.href);
  const conversation = latest.then(() => converse({ folder: path, from: process.cwd(), script }));
  latest = conversation.catch(() => undefined);
  const { result: found, error } = await conversation;
  const files = Object.entries(found.attachments).map(
    ([name, content]) => [name, Buffer.from(content, 'base64')] as const,
  );
  const result = { ...found, attachments: Object.fromEntries(files) };
  if (error) throw new AgentFailed(error.code, error.message, result);
  return result as Result<Output>;
}

const isCallError = (value: unknown): value is Error & { code: string; status?: number; body?: string } =>
  value instanceof Error && value.name === 'CallError';

async function converse(request: object): Promise<Ended> {
  const functions: ((args: unknown) => unknown)[] = [];
  const spell = (_: string, value: unknown): unknown => {
    if (typeof value === 'function') return { $function: functions.push(value as () => unknown) - 1 };
    if (!isCallError(value)) return value;
    const { code, message, status, body } = value;
    return { $error: { code, message: message.slice(code.length + 2), status, body } };
  };
  const { child, lines } = (host ??= startHost());
  (child.stdout as Socket).ref();
  try {
    for (let message = request; ;) {
      child.stdin.write(`${JSON.stringify(message, spell)}\n`);
      const { value: line } = await lines.next();
      if (!line)
        throw new Error(
          'runAgent needs the `pawl` command on the PATH. Run `pawl init` again if Pawl was upgraded.',
        );
      const heard = JSON.parse(line) as Ended | { function: number; args: unknown };
      if ('result' in heard) return heard;
      try {
        message = { answer: (await functions[heard.function]?.(heard.args)) ?? null };
      } catch (error) {
        if (!isCallError(error)) throw error;
        message = { answer: error };
      }
    }
  } catch (error) {
    // At the end of its input it kills the agent.
    child.stdin.end();
    host = undefined;
    throw error;
  } finally {
    (child.stdout as Socket).unref();
  }
}

function startHost(): NonNullable<typeof host> {
  const child = spawn('pawl', ['test-host'], { stdio: ['pipe', 'pipe', 'inherit'] }).on(
    'error',
    () => undefined,
  );
  child.unref();
  (child.stdin as Socket).on('error', () => undefined).unref();
  return { child, lines: createInterface({ input: child.stdout })[Symbol.asyncIterator]() };
}
