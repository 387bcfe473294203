import { Injectable } from '@nestjs/common';
import { Scope } from '../../access/index.js';
import { AgentsService } from '../../agents/index.js';
import { DomainError, type Json } from '../../platform/index.js';
import { RunSignalsService, RunsService } from '../../runs/index.js';
import { FiringOutcome, type NewFiring } from '../firing.entity.js';
import { Sponsors } from '../sponsors.js';
import type { Webhook } from '../trigger.entity.js';

/** A delivery as a signal. It is for the run with this id, or else for the one whose turn it is in this session. */
export interface DeliveredSignal {
  name: string;
  payload: Json;
  runId: string | null;
  session: string | null;
}

/** Signals the runs of a webhook's own agent or workflow, and no others. */
@Injectable()
export class WebhookSignals {
  constructor(
    private readonly agents: AgentsService,
    private readonly runs: RunsService,
    private readonly signals: RunSignalsService,
    private readonly sponsors: Sponsors,
  ) {}

  async send(webhook: Webhook, signal: DeliveredSignal, deliveryId: string | null): Promise<NewFiring> {
    const caller = await this.sponsors.callerOf(webhook);
    const { name, payload, runId, session } = signal;
    const idempotencyKey = deliveryId && `${webhook.id}:${deliveryId}`;
    const agent =
      webhook.agent === null ? null : await this.agents.get(caller, { agent: webhook.agent }, Scope.RUN);
    const id =
      runId ??
      (agent && session && (await this.signals.findInSession(agent.id, session, { name, idempotencyKey })));
    const run = id ? await this.runs.find(caller, id) : null;
    if (!run || !(agent ? run.agentId === agent.id : run.workflow === webhook.workflow)) {
      const which = runId === null ? 'that has not ended in this session' : 'with this id';
      throw new DomainError('RUN_NOT_FOUND', `${webhook.agent ?? webhook.workflow} has no run ${which}.`);
    }
    await this.signals.send(caller, { id: run.id, name, payload, idempotencyKey });
    return { outcome: FiringOutcome.SIGNALLED, runId: run.id };
  }
}
