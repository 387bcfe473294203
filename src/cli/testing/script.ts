import { z } from 'zod';
import { CallError } from '../../gateway/call.js';
import { closedObject, DomainError, findLossyJson, type Json } from '../../platform/index.js';

const json = z.custom<Json>();
const table = z.record(z.string(), json).default({});

const SCRIPT = closedObject({
  params: table,
  tools: table,
  http: table,
  models: json.default([]),
  state: table,
  session: z.string().optional(),
  sessionState: table,
  signals: z.record(z.string(), z.array(json)).default({}),
  answers: z.array(json).default([]),
  children: table,
  env: z.record(z.string(), z.string()).default({}),
  model: z.string().default('test-model'),
  entrypoint: z.string().optional(),
  timeout: z.number().positive().max(1e6).default(60),
});

const FUNCTION = z.strictObject({ $function: z.number() });
const ERROR = z.strictObject({
  $error: z.object({
    code: z.string(),
    message: z.string(),
    status: z.number().nullish(),
    body: z.string().nullish(),
  }),
});

/** What a test gives its agent. */
export type Script = z.infer<typeof SCRIPT>;

/** Calls one of the test's own functions. */
export type Ask = (index: number, args: Json) => Promise<Json>;

export function readScript(given: unknown): Script {
  const { data, error } = SCRIPT.safeParse(given);
  if (!data) throw new DomainError('INVALID_INPUT', z.prettifyError(error));
  assertExact(given, 'script');
  return data;
}

/** An answer is a value, a function that gives one, or an error, which this throws. */
export async function resolveAnswer(answer: Json, args: Json, ask: Ask): Promise<Json> {
  const called = FUNCTION.safeParse(answer).data;
  const value = called ? await ask(called.$function, args) : answer;
  const refusal = ERROR.safeParse(value).data?.$error;
  assertExact(value, 'answer');
  if (!refusal) return value;
  const { status, body, message } = refusal;
  throw new CallError(refusal, status ? { status, body: body ?? message } : undefined);
}

function assertExact(value: unknown, name: string): void {
  const loss = findLossyJson(value, name, { largeNumbers: false });
  if (loss) throw new DomainError([loss]);
}
