import { CallError, type Actor } from '../../gateway/index.js';
import { DomainError, suggest, type Json, type JsonObject } from '../../platform/index.js';
import { readAnswer, type Expectation } from './answer.js';
import type { Conversation, ToolCall, ToolResult } from './conversation.js';

export interface ModelLoop {
  actor: Actor;
  conversation: Conversation;
  /** The same opening in the Responses API, for a model that turns out to need that. */
  alternative?: Conversation;
  /** The call that each tool's name stands for. */
  calls: ReadonlyMap<string, string>;
  expected: Expectation;
  maxIterations: number;
  log: (line: string) => void;
}

/** No other choice of the model's can mend these, and after an unknown outcome it might repeat a side effect. */
const FATAL = /^(APPROVAL_REJECTED|BUDGET_EXCEEDED|OUTCOME_UNKNOWN|SECRET_\w+)$/;

/** Asks the model and makes the calls that it wants, until it answers. An answer that does not fit gets one more try. */
export async function converse(loop: ModelLoop): Promise<Json> {
  const { actor, maxIterations, log } = loop;
  const { conversation, first } = await begin(loop);
  let corrected = false;
  for (let turn = 1; turn <= maxIterations; turn++) {
    const reply = conversation.hear(turn === 1 && first ? first : await ask(actor, conversation));
    actor.checkBudget();
    if (reply.cutShort)
      throw new DomainError('OUTPUT_INVALID', `The model did not finish its answer (${reply.cutShort}).`);
    const isLast = turn === maxIterations;
    if (reply.calls.length > 0) {
      // No turn would be left to read the results, so their side effects would be for nothing.
      if (!isLast) conversation.report(await callAll(loop, reply.calls));
      continue;
    }
    const { value, problem } = await readAnswer(reply.text, loop.expected);
    if (!problem) return value;
    if (corrected || isLast)
      throw new DomainError('OUTPUT_INVALID', `The model's answer does not fit. ${problem}`);
    corrected = true;
    log(`the answer does not fit, so the model is asked again: ${problem}`);
    conversation.say(`That answer does not fit. ${problem} Give it again, in the form that was asked for.`);
  }
  throw new DomainError(
    'MAX_ITERATIONS',
    `The model had not answered after ${maxIterations} turns. Raise constraints.maxIterations.`,
  );
}

const ask = (actor: Actor, conversation: Conversation): Promise<JsonObject> =>
  actor.ask(conversation.endpoint, conversation.request(), conversation.releasedRequest?.());

/** OpenAI's newer models refuse tools on chat completions, or all of it, and say where to go. The refusal is free. */
async function begin(loop: ModelLoop): Promise<{ conversation: Conversation; first?: JsonObject }> {
  const { actor, conversation, alternative, maxIterations, log } = loop;
  if (!alternative || maxIterations === 0) return { conversation };
  try {
    return { conversation, first: await ask(actor, conversation) };
  } catch (error) {
    const isRefused = error instanceof CallError && (error.status === 400 || error.status === 404);
    if (!isRefused || !error.body?.includes('v1/responses')) throw error;
    log('the model needs the Responses API. With "api: responses" the Agent starts there');
    return { conversation: alternative };
  }
}

/** One after the other, since a model may count on the order of its side effects. */
async function callAll(loop: ModelLoop, calls: ToolCall[]): Promise<ToolResult[]> {
  const results: ToolResult[] = [];
  for (const each of calls) results.push(await call(loop, each));
  return results;
}

async function call({ actor, calls, log }: ModelLoop, { id, name, args }: ToolCall): Promise<ToolResult> {
  const uses = calls.get(name);
  if (!uses) {
    log(`the model asked for ${JSON.stringify(name.slice(0, 100))}, which it was not offered`);
    return {
      id,
      isError: true,
      text: `NOT_GRANTED: There is no such tool. ${suggest(name, [...calls.keys()])}`,
    };
  }
  try {
    const value = await actor.call(uses, args);
    log(`called ${uses}`);
    return { id, isError: false, text: typeof value === 'string' ? value : JSON.stringify(value) };
  } catch (error) {
    if (!(error instanceof CallError) || FATAL.test(error.code)) throw error;
    log(`${uses} gave ${error.code}: ${error.message}`);
    return {
      id,
      isError: true,
      text: [`${error.code}: ${error.message}`, error.body].filter(Boolean).join('\n'),
    };
  }
}
