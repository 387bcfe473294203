import { CallError, type Actor } from '../../gateway/index.js';
import { DomainError, suggest, type Json } from '../../platform/index.js';
import { readAnswer, type Expectation } from './answer.js';
import type { Conversation, ToolCall, ToolResult } from './conversation.js';

export interface ModelLoop {
  actor: Actor;
  conversation: Conversation;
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
  const { actor, conversation, maxIterations, log } = loop;
  let corrected = false;
  for (let turn = 1; turn <= maxIterations; turn++) {
    const reply = conversation.hear(await actor.ask(conversation.endpoint, conversation.request()));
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
