import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, Scope, type Caller } from '../access/index.js';
import { batchBy, Database, type Page, type PageRequest, type Sql } from '../platform/index.js';
import { RunsService } from '../runs/index.js';
import { FiringOutcome, type Firing, type NewFiring } from './firing.entity.js';
import { idOfDaysAgo, readHistory } from './history.js';
import { Sponsors } from './sponsors.js';
import { labelOf, type Trigger } from './trigger.entity.js';
import { TriggerSettings } from './triggers.settings.js';

/** Starts a trigger's runs, and keeps its history. */
@Injectable()
export class FiringsService {
  /** By the id of a trigger that the caller has already been allowed to see. */
  readonly loadLast = batchBy<Firing>(
    ({ triggerId }) => triggerId,
    (ids) =>
      this.database.rows(
        `select last.* from unnest($1::uuid[]) as wanted, lateral (
           select * from pawl.firings where trigger_id = wanted order by id desc limit 1) as last`,
        [ids],
      ),
  );

  constructor(
    private readonly database: Database,
    private readonly settings: TriggerSettings,
    private readonly runs: RunsService,
    private readonly sponsors: Sponsors,
  ) {}

  /** However often an `occasion` is fired, and by however many servers, it starts one run. */
  async start(trigger: Trigger, params: unknown, occasion: string | null): Promise<NewFiring> {
    const { id, environment, kind, name, agent, workflow } = trigger;
    await this.sponsors.assertNoneRevoked(trigger, `pawl ${kind}s resume ${name}`);
    const run = await this.runs.dispatch(
      { environment, scopes: [Scope.RUN], actor: labelOf(trigger) },
      { agent, workflow, params, idempotencyKey: occasion && `${id}:${occasion}` },
    );
    return { outcome: FiringOutcome.STARTED, runId: run.id };
  }

  /** Null when the occasion is on record already, or the trigger is gone. It also drops old history. */
  record(sql: Sql, trigger: Trigger, firing: NewFiring): Promise<Firing | null> {
    const { outcome, runId, error, dueAt, missed = 0, deliveryId } = firing;
    const oldest = idOfDaysAgo(this.settings.historyDays);
    return sql.row<Firing>(
      `with dropped as (delete from pawl.firings where trigger_id = $2 and id < $9)
       insert into pawl.firings (id, trigger_id, outcome, run_id, error, due_at, missed, delivery_id)
       select $1, id, $3, $4, $5, $6, $7, $8 from pawl.triggers where id = $2 for key share
       on conflict do nothing returning *`,
      [uuid(), trigger.id, outcome, runId, error && JSON.stringify(error), dueAt, missed, deliveryId, oldest],
    );
  }

  /** The firing in which a delivery started its run. */
  findStarted(trigger: Trigger, deliveryId: string): Promise<Firing | null> {
    return this.database.row<Firing>(
      `select * from pawl.firings where trigger_id = $1 and delivery_id = $2 and outcome = 'STARTED'`,
      [trigger.id, deliveryId],
    );
  }

  /** Newest first. */
  async list(caller: Caller, trigger: Trigger, page: PageRequest = {}): Promise<Page<Firing>> {
    authorize(caller, Scope.READ, trigger.environment);
    return readHistory(this.database, 'pawl.firings where trigger_id = $1', trigger.id, page);
  }
}
