import { isRecord, type Json, type JsonObject } from '../../platform/index.js';
import { argumentsOf, CallError, callError, parseJson, type Answer, type CallRequest } from '../call.js';
import { quoteLargeIntegers } from '../json-text.js';
import type { Endpoint } from '../models/endpoints.js';
import { errorIn } from '../models/failure.js';
import { findOverspend } from '../policy/evaluate.js';
import { readAnswer } from '../tools/answer-value.js';
import type { AttemptState } from './attempt-state.js';
import type { Calls } from './calls.js';
import type { Principal } from './ledger.js';

const QUOTED_LENGTH = 300;

/** Makes a workflow step's calls in this process. Like the guest's SDK, it throws `CallError`. */
export class Actor {
  constructor(
    private readonly state: AttemptState,
    private readonly calls: Calls,
    private readonly principal: Principal,
  ) {}

  async call(uses: string, args: Json): Promise<Json> {
    return valueOf(await this.make({ kind: 'tool', uses, ...argumentsOf(args) }), 'TOOL_ERROR', uses);
  }

  /** Takes and gives the vendor's own JSON, not streamed. */
  async ask(endpoint: Endpoint['name'], body: JsonObject, releasedArgs?: JsonObject): Promise<JsonObject> {
    const value = valueOf(
      await this.make({ kind: 'model', endpoint, args: body, releasedArgs, retried: true }),
      'MODEL_ERROR',
      'The model',
    );
    const error = errorIn(value);
    if (error) throw callError('MODEL_ERROR', `The model answered with an error: ${error}`);
    if (isRecord(value)) return value;
    throw callError('MODEL_ERROR', "The model's answer is not a JSON object.");
  }

  /** Fails the run if its calls so far have gone over a budget. */
  checkBudget(): void {
    const { ledger, lifetime, replay } = this.state;
    // The ledger already holds what later turns cost, and those are still to be replayed.
    const overspend =
      replay.caughtUp && findOverspend(this.principal.authority, ledger.spentBy(this.principal));
    if (overspend) throw lifetime.fail(overspend.code, overspend.message);
  }

  private make(request: CallRequest): Promise<Answer> {
    return this.calls.make({ principal: this.principal, request, place: { step: this.principal.step } });
  }
}

function valueOf(answer: Answer, code: string, callee: string): Json {
  const { text, isJson } = readAnswer(answer);
  const { status } = answer;
  if (status < 300) return isJson ? (parseJson(quoteLargeIntegers(text)) as Json) : text;
  const message = `${callee} answered ${status}: ${text.slice(0, QUOTED_LENGTH)}`;
  throw new CallError({ code, message }, { status, body: text });
}
