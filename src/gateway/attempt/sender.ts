import { HttpError } from '../../platform/http/index.js';
import { DomainError, MIB, traced } from '../../platform/index.js';
import {
  EntryType,
  type CallFacts,
  type Happening,
  type ResultFacts,
  type RunError,
} from '../../runs/index.js';
import { CallError, type Answer, type CallRequest, type ModelRequest, type ToolRequest } from '../call.js';
import type { Exchange, Outlet, Receiver, Relay } from '../exchange.js';
import { askModel } from '../models/ask-model.js';
import type { Authority } from '../policy/authority.js';
import type { Permit } from '../policy/permit.js';
import { journaledArguments } from '../requests/shown.js';
import type { Credentials } from '../secrets/credentials.js';
import { CutShort } from '../tools/download.js';
import { Intake, Line } from '../tools/intake.js';
import { Toolbox } from '../tools/toolbox.js';
import type { Caller } from '../turns/seat.js';
import type { AttemptState } from './attempt-state.js';
import { Stopped } from './lifetime.js';

const NO_BODY = Buffer.alloc(0);

/** A call that has passed every check. */
export interface Cleared {
  authority: Authority;
  request: CallRequest;
  permit: Permit;
  facts: CallFacts;
  relay?: Relay;
  receiver?: Receiver;
  caller?: Caller;
  /** Asks the evaluator again, and journals a denial. */
  recheck: () => Promise<unknown>;
  confirm: Exchange['confirm'];
}

/** Journals the intent, sends the call, and journals what came of it. */
export class Sender {
  private readonly toolbox: Toolbox;
  private readonly line = new Line();

  constructor(private readonly state: AttemptState) {
    this.toolbox = new Toolbox(state.services.settings.toolTimeoutSeconds);
  }

  async send(cleared: Cleared): Promise<Answer> {
    const { run, lifetime, ledger, services } = this.state;
    const { request, permit, facts, relay } = cleared;
    this.refuseIfStopping();
    const credentials = (await this.declare(cleared)).for(permit);

    let betweenTries = false;
    const confirm = async (): Promise<void> => {
      betweenTries = true;
      this.refuseIfStopping();
      await cleared.confirm();
      betweenTries = false;
    };
    const withdrawn = lifetime.leaveSignal;
    const exchange: Exchange = {
      http: {
        open: (each) => services.http.open({ ...each, withdrawn }),
        dial: (...to) => services.http.dial(...to),
      },
      credentials,
      renewToken: services.renewToken,
      intake: new Intake(this.line),
      signal: facts.idempotent && permit.kind !== 'model' ? withdrawn : lifetime.cutSignal,
      maxBytes: services.settings.maxCallMib * MIB,
      idempotencyKey: `${run.id}-${facts.call}`,
      confirm,
      relay,
      outlet: this.outletOf(cleared),
      bill: {},
    };
    const started = performance.now();
    const settle = (outcome: Partial<ResultFacts>, body: Buffer = NO_BODY): Promise<void> => {
      const { call, uses } = facts;
      const durationMs = Math.round(performance.now() - started);
      const bill = ledger.withLostTries(call, exchange.bill);
      const detail = {
        call,
        uses,
        ...outcome,
        ...bill,
        masked: credentials.masked,
        durationMs,
      };
      ledger.charge(facts, detail);
      return this.record(cleared, { type: EntryType.RESULT, detail }, body).finally(() =>
        exchange.intake.close(),
      );
    };

    const settleWith = async ({ status, headers, body, large }: Answer, error?: RunError): Promise<void> =>
      settle({ status, headers, error, blob: large && (await this.state.keep(large)) }, body);

    const attributes = { 'pawl.run.id': run.id, 'pawl.call.uses': facts.uses };
    const sending = traced(`call ${request.kind}`, attributes, () => this.carryOut(cleared, exchange));
    const answer = await sending.catch(async (thrown: unknown) => {
      const withheld = withdrawn.aborted && thrown instanceof HttpError && !thrown.mayHaveArrived;
      if (withheld || exchange.signal.aborted || !(thrown instanceof DomainError)) {
        // What is not idempotent is tried again only when it cannot have arrived.
        const unsent = !facts.idempotent && (withheld || betweenTries);
        await settle({ interrupted: true, ...(unsent && { unsent }) });
        throw withdrawn.aborted ? withdrawn.reason : thrown;
      }
      const error = { code: thrown.code, message: credentials.mask.text(thrown.message) };
      await (thrown instanceof CutShort ? settleWith(thrown.answer, error) : settle({ error }));
      throw new CallError(error);
    });
    await settleWith(answer);
    return answer;
  }

  close(): Promise<void> {
    return this.toolbox.close();
  }

  private outletOf({ receiver, caller }: Cleared): Outlet | undefined {
    if (!receiver) return undefined;
    const { stopSignal } = this.state.lifetime;
    let hasLeft = false;
    caller?.onHangUp(() => (hasLeft = true));
    return {
      ...receiver,
      isHeard: () => !hasLeft && !stopSignal.aborted,
      // A guest that is being stopped hangs up on everything, and will want the rest when it resumes.
      onLeft: (listener) => caller?.onHangUp(() => stopSignal.aborted || listener()),
    };
  }

  private refuseIfStopping(): void {
    const { lifetime, services } = this.state;
    if (lifetime.leaveSignal.aborted) throw lifetime.stop();
    if (services.isDraining()) throw lifetime.handOver();
  }

  /** Journals the intent. If the call then cannot leave, the journal says so, lest its outcome count as unknown. */
  private async declare(cleared: Cleared): Promise<Credentials> {
    const { request, facts, recheck } = cleared;
    const { state } = this;
    state.lifetime.stopSignal.throwIfAborted();
    const intent = this.record(cleared, { type: EntryType.CALL, detail: facts }, journaledArguments(request));
    try {
      const [credentials] = await Promise.all([state.services.credentials(), intent]);
      // The commit has told what is revoked by now.
      if (state.revoked?.length) await recheck();
      return credentials;
    } catch (error) {
      // It is the commit, too, that tells of a cancel or a takeover.
      const journaled = await intent.then(
        () => true,
        (thrown: unknown) => thrown instanceof Stopped,
      );
      const detail = { call: facts.call, uses: facts.uses, interrupted: true, unsent: true, durationMs: 0 };
      if (journaled && !(error instanceof CallError))
        await state.record({ type: EntryType.RESULT, detail }, NO_BODY);
      throw error;
    }
  }

  private record({ permit, facts }: Cleared, happening: Happening, body: Buffer): Promise<void> {
    // What is safe to send twice may still change something, as a payment with an idempotency key does.
    const changesNothing =
      permit.kind === 'listing' || (permit.kind === 'tool' && !permit.operation.sideEffects);
    const isRead = changesNothing && facts.idempotent && !facts.binding;
    return isRead ? this.state.recordRead(happening, body) : this.state.record(happening, body);
  }

  private async carryOut({ authority, request, permit }: Cleared, exchange: Exchange): Promise<Answer> {
    const { credentials } = exchange;
    if (permit.kind === 'listing')
      return credentials.maskAnswer(await this.toolbox.list(permit.tool, exchange));
    if (permit.kind === 'tool') return this.toolbox.call(permit, request as ToolRequest, exchange);
    return askModel(authority, permit, request as ModelRequest, exchange);
  }
}
