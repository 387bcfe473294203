import { Injectable } from '@nestjs/common';
import { In, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../access/index.js';
import {
  batchBy,
  Database,
  InjectRepository,
  type Page,
  type PageRequest,
  type Sql,
} from '../platform/database/index.js';
import { RunsService } from '../runs/index.js';
import { Firing, FiringOutcome, type NewFiring } from './firing.entity.js';
import { LAST_FIRINGS, RECORD_FIRING } from './firing.store.js';
import { idOfDaysAgo, readHistory } from './history.js';
import { Sponsors } from './sponsors.js';
import type { Trigger } from './trigger.entity.js';
import { TriggerSettings } from './triggers.settings.js';

/** Starts a trigger's runs, and keeps its history. */
@Injectable()
export class FiringsService {
  /** By the id of a trigger that the caller has already been allowed to see. */
  readonly loadLast = batchBy<Firing>(
    ({ triggerId }) => triggerId,
    (ids) => this.database.rows(LAST_FIRINGS, { ids }),
  );

  constructor(
    private readonly database: Database,
    @InjectRepository(Firing) private readonly firings: Repository<Firing>,
    private readonly settings: TriggerSettings,
    private readonly runs: RunsService,
    private readonly sponsors: Sponsors,
  ) {}

  /** However often an `occasion` is fired, and by however many servers, it starts one run. */
  async start(
    trigger: Trigger,
    params: unknown,
    occasion: string | null,
    session?: string | null,
  ): Promise<NewFiring> {
    const { id, agent, workflow } = trigger;
    const input = { agent, workflow, params, session, idempotencyKey: occasion && `${id}:${occasion}` };
    const run = await this.runs.dispatch(await this.sponsors.callerOf(trigger), input);
    return { outcome: FiringOutcome.STARTED, runId: run.id };
  }

  /** Null when the occasion is on record already, or the trigger is gone. It also drops old history. */
  record(sql: Sql, trigger: Trigger, firing: NewFiring): Promise<Firing | null> {
    const { outcome, runId, dueAt, missed = 0, deliveryId } = firing;
    const error = firing.error && JSON.stringify(firing.error);
    const row = { id: uuid(), trigger, outcome, runId, error, dueAt, missed, deliveryId };
    return sql.row(RECORD_FIRING, { ...row, oldestId: idOfDaysAgo(this.settings.historyDays) });
  }

  /** The firing in which a delivery started or signalled its run. */
  findTaken(trigger: Trigger, deliveryId: string): Promise<Firing | null> {
    const outcome = In([FiringOutcome.STARTED, FiringOutcome.SIGNALLED]);
    return this.firings.findOneBy({ triggerId: trigger.id, deliveryId, outcome });
  }

  /** Newest first. */
  async list(caller: Caller, trigger: Trigger, page: PageRequest = {}): Promise<Page<Firing>> {
    authorize(caller, Scope.READ, trigger.environment);
    return readHistory(this.firings, { triggerId: trigger.id }, page);
  }
}
