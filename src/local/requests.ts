import { z } from 'zod';
import { DomainError } from '../platform/index.js';
import { Runtime } from '../runtimes/index.js';
import type { ReplayRequest, RunRequest } from './messages.js';

const path = z.string().max(4096);
const workingCopy = { runtime: z.enum(Runtime), entry: path };

const RUN = z.object({
  ...workingCopy,
  environment: z.string().optional(),
  agent: z.string(),
  entrypoint: z.object({ path, text: z.string() }),
  params: z.unknown(),
  session: z.string().optional(),
});
const REPLAY = z.object({ ...workingCopy, runId: z.string(), scripts: z.record(path, z.string()) });

export const readRunRequest = (message: unknown): RunRequest => read(RUN, message);
export const readReplayRequest = (message: unknown): ReplayRequest => read(REPLAY, message);

function read<Request>(schema: z.ZodType<Request>, message: unknown): Request {
  const { data } = schema.safeParse(message);
  if (data) return data;
  throw new DomainError(
    'INVALID_INPUT',
    "This is no request of `pawl run --local`. Use the server's version of the command.",
  );
}
