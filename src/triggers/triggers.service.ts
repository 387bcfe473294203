import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import {
  authorize,
  authorizeUnlimited,
  recordChange,
  Scope,
  SecretsService,
  type Caller,
} from '../access/index.js';
import {
  Database,
  InjectRepository,
  type Page,
  type Sql,
  type Statement,
} from '../platform/database/index.js';
import { assertAsExpected, assertValid, DomainError } from '../platform/index.js';
import { listByName, type ListRequest } from './named-rows.js';
import { sponsorOf } from './sponsors.js';
import { labelOf, secretNameOf, Trigger, type Kind } from './trigger.entity.js';
import { Named, type NamedChange, type TriggerInput, type TriggerPauseInput } from './trigger.graphql.js';
import { DELETE_TRIGGER, PAUSE_TRIGGER, SAVE_TRIGGER } from './trigger.store.js';

/** The trigger that a save is about: one that exists, or else the start of a new one. */
export interface Draft<K extends Kind> {
  base: Pick<Trigger<K>, 'id' | 'environment' | 'name' | 'kind' | 'agent' | 'workflow'>;
  earlier: Trigger<K> | null;
}

/** What a save sets. A time or a token that it leaves out stays as it is. */
type Changes<K extends Kind> = Pick<Trigger<K>, 'config'> & Partial<Pick<Trigger, 'dueAt' | 'tokenHash'>>;

/** Another save or a deletion came between a draft and its save. */
class StaleDraft extends Error {}

/** A webhook that was stored before these existed lacks them. */
const UNSET = { schedule: {}, webhook: { session: null, signal: null, runId: null } };

/** All that an edit is worked out from. */
function settingsOf(trigger: Trigger | null): object | null {
  if (!trigger) return null;
  const { id, kind, agent, workflow, config } = trigger;
  return { id, agent, workflow, ...UNSET[kind], ...config };
}

/** What schedules and webhooks have in common. Whoever may start any run may set them. */
@Injectable()
export class TriggersService {
  constructor(
    private readonly database: Database,
    @InjectRepository(Trigger) private readonly triggers: Repository<Trigger>,
    private readonly secrets: SecretsService,
  ) {}

  list<K extends Kind>(
    caller: Caller,
    kind: K,
    request: ListRequest,
    trim?: (row: Trigger) => Trigger,
  ): Promise<Page<Trigger<K>>> {
    return listByName(this.triggers, caller, request, { kind }, trim) as Promise<Page<Trigger<K>>>;
  }

  /**
   * Gives `change` a draft to check and to `save`. No lock is held while it checks, so if the trigger has changed
   * by the save, it is given a new draft: edits that overlap then end as if one had followed the other.
   */
  async edit<K extends Kind, Result>(
    caller: Caller,
    kind: K,
    input: TriggerInput,
    change: (draft: Draft<K>) => Promise<Result>,
  ): Promise<Result> {
    for (;;) {
      try {
        return await change(await this.draft(caller, kind, input));
      } catch (error) {
        if (!(error instanceof StaleDraft)) throw error;
      }
    }
  }

  private async draft<K extends Kind>(caller: Caller, kind: K, input: TriggerInput): Promise<Draft<K>> {
    authorizeUnlimited(caller);
    const environment = authorize(caller, Scope.RUN, input.environment);
    assertValid(Named, input);
    const { name } = input;
    const earlier = (await this.triggers.findOneBy({ environment, name })) as Trigger<K> | null;
    if (earlier && earlier.kind !== kind)
      throw new DomainError('NAME_TAKEN', `"${name}" is a ${earlier.kind}. Pick another name.`, {
        field: 'name',
      });
    assertAsExpected(`${kind} "${name}"`, input, settingsOf(earlier));
    const { agent = null, workflow = null } = (input.agent ?? input.workflow) ? input : (earlier ?? input);
    return { base: { id: earlier?.id ?? uuid(), environment, name, kind, agent, workflow }, earlier };
  }

  async save<K extends Kind>(
    tx: Sql,
    caller: Caller,
    { base, earlier }: Draft<K>,
    { config, dueAt, tokenHash }: Changes<K>,
  ): Promise<Trigger<K>> {
    const { environment, name, agent, workflow } = base;
    const current = await tx
      .repository(Trigger)
      .findOne({ where: { environment, name }, lock: { mode: 'for_no_key_update' } });
    if (!isDeepStrictEqual(settingsOf(current), settingsOf(earlier))) throw new StaleDraft();
    const values = { ...base, config: JSON.stringify(config), dueAt, tokenHash, ...sponsorOf(caller) };
    const saved = (await tx.row(SAVE_TRIGGER, values)) as Trigger<K> | null;
    if (!saved) throw new StaleDraft();
    await this.log(tx, caller, saved, earlier ? 'changed' : 'created', { agent, workflow, ...config });
    return saved;
  }

  pause(caller: Caller, input: TriggerPauseInput): Promise<Trigger> {
    const paused = input.paused ?? true;
    return this.database.transaction(async (tx) => {
      const trigger = await this.change(tx, caller, input, PAUSE_TRIGGER, { paused, ...sponsorOf(caller) });
      await this.log(tx, caller, trigger, paused ? 'paused' : 'resumed');
      return trigger;
    });
  }

  delete(caller: Caller, input: NamedChange): Promise<Trigger> {
    return this.database.transaction(async (tx) => {
      const trigger = await this.change(tx, caller, input, DELETE_TRIGGER);
      await this.secrets.remove(tx, trigger.environment, secretNameOf(trigger));
      await this.log(tx, caller, trigger, 'deleted');
      return trigger;
    });
  }

  private async change(
    tx: Sql,
    caller: Caller,
    ref: NamedChange,
    statement: Statement<Trigger>,
    values: object = {},
  ): Promise<Trigger> {
    authorizeUnlimited(caller);
    const environment = authorize(caller, Scope.RUN, ref.environment);
    const trigger = await tx.row(statement, { ...values, environment, name: ref.name });
    if (!trigger)
      throw new DomainError('TRIGGER_NOT_FOUND', `There is no schedule or webhook "${ref.name}".`, {
        field: 'name',
      });
    assertAsExpected(`${trigger.kind} "${ref.name}"`, ref, settingsOf(trigger));
    return trigger;
  }

  private log(tx: Sql, caller: Caller, trigger: Trigger, verb: string, detail?: object): Promise<void> {
    const { environment, kind } = trigger;
    return recordChange(tx, caller, {
      environment,
      action: `${kind}.${verb}`,
      subject: labelOf(trigger),
      detail,
    });
  }
}
