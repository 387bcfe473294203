import { callError, type CallError } from '../call.js';

/** By host and path: where OpenAI Agents and LangSmith send their traces, and what LangSmith asks first. */
const TRACING =
  /^(api\.openai\.com\/v1\/traces\/ingest|([\w-]+\.)*api\.smith\.langchain\.com(\/api\/v1)?\/(info|runs(\/(batch|multipart|[\da-f-]{36}))?))$/;

/**
 * For a request that no tool has the address of. It is refused without the journal: a framework sends its traces in
 * batches that the clock decides, so a resumed run would seem to have gone another way. No client retries a 403.
 */
export function findTracingRefusal(host: string, path: string): CallError | null {
  if (!TRACING.test(host.toLowerCase().replace(/:\d+$/, '') + path)) return null;
  return callError(
    'NOT_GRANTED',
    `Traces hold the agent's prompts, and no tool has the address ${host}${path}. Turn the framework's tracing off, or grant an http tool there.`,
  );
}
