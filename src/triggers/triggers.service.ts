import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { authorize, recordChange, Scope, SecretsService, type Caller } from '../access/index.js';
import { assertValid, Database, DomainError, type Page, type Sql } from '../platform/index.js';
import { listByName, type ListRequest } from './named-rows.js';
import { keyIdsOf, withKeys } from './sponsors.js';
import { labelOf, secretNameOf, type Kind, type Trigger } from './trigger.entity.js';
import { Named, type TriggerInput, type TriggerPauseInput } from './trigger.graphql.js';

/** The trigger that a save is about: one that exists, or else the start of a new one. */
export interface Draft<K extends Kind> {
  base: Pick<Trigger<K>, 'id' | 'environment' | 'name' | 'kind' | 'agent' | 'workflow'>;
  earlier: Trigger<K> | null;
}

/** What a save sets. A time or a token that it leaves out stays as it is. */
type Changes<K extends Kind> = Pick<Trigger<K>, 'config'> & Partial<Pick<Trigger, 'dueAt' | 'tokenHash'>>;

/** Another save or a deletion came between a draft and its save. */
class StaleDraft extends Error {}

const FIND = 'select * from pawl.triggers where environment = $1 and name = $2';

/** All that an edit is worked out from. */
const settingsOf = (trigger: Trigger | null): unknown =>
  trigger && [trigger.id, trigger.agent, trigger.workflow, trigger.config];

/** What schedules and webhooks have in common. Whoever may start runs may set them. */
@Injectable()
export class TriggersService {
  constructor(
    private readonly database: Database,
    private readonly secrets: SecretsService,
  ) {}

  list<K extends Kind>(caller: Caller, kind: K, request: ListRequest): Promise<Page<Trigger<K>>> {
    return listByName(this.database, `(select * from pawl.triggers where kind = '${kind}')`, caller, request);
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
    const environment = authorize(caller, Scope.RUN, input.environment);
    assertValid(Named, input);
    const { name } = input;
    const earlier = await this.database.row<Trigger<K>>(FIND, [environment, name]);
    if (earlier && earlier.kind !== kind)
      throw new DomainError('NAME_TAKEN', `"${name}" is a ${earlier.kind}. Pick another name.`, {
        field: 'name',
      });
    const { agent = null, workflow = null } = (input.agent ?? input.workflow) ? input : (earlier ?? input);
    return { base: { id: earlier?.id ?? uuid(), environment, name, kind, agent, workflow }, earlier };
  }

  async save<K extends Kind>(
    tx: Sql,
    caller: Caller,
    { base, earlier }: Draft<K>,
    { config, dueAt, tokenHash }: Changes<K>,
  ): Promise<Trigger<K>> {
    const { id, environment, name, kind, agent, workflow } = base;
    const current = await tx.row<Trigger>(`${FIND} for no key update`, [environment, name]);
    if (!isDeepStrictEqual(settingsOf(current), settingsOf(earlier))) throw new StaleDraft();
    const saved = await tx.row<Trigger<K>>(
      `insert into pawl.triggers as t
         (id, environment, name, kind, agent, workflow, config, due_at, token_hash, created_by, key_ids)
       values ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11)
       on conflict on constraint triggers_name_key do update
         set agent = $5, workflow = $6, config = $7, key_ids = ${withKeys('t.key_ids', '$11')},
             due_at = coalesce($8, t.due_at), token_hash = coalesce($9, t.token_hash)
         where t.id = $1
       returning *`,
      [
        id,
        environment,
        name,
        kind,
        agent,
        workflow,
        JSON.stringify(config),
        dueAt,
        tokenHash,
        caller.actor,
        keyIdsOf(caller),
      ],
    );
    if (!saved) throw new StaleDraft();
    await this.log(tx, caller, saved, earlier ? 'changed' : 'created', { agent, workflow, ...config });
    return saved;
  }

  /** Whoever resumes a trigger takes it over from the keys that set it. */
  pause(caller: Caller, input: TriggerPauseInput): Promise<Trigger> {
    const paused = input.paused ?? true;
    return this.database.transaction(async (tx) => {
      const trigger = await this.change(
        tx,
        caller,
        input,
        'update pawl.triggers set paused = $3, key_ids = coalesce($4, key_ids)',
        [paused, paused ? null : keyIdsOf(caller)],
      );
      await this.log(tx, caller, trigger, paused ? 'paused' : 'resumed');
      return trigger;
    });
  }

  delete(caller: Caller, input: Named): Promise<Trigger> {
    return this.database.transaction(async (tx) => {
      const trigger = await this.change(tx, caller, input, 'delete from pawl.triggers');
      await this.secrets.remove(tx, trigger.environment, secretNameOf(trigger));
      await this.log(tx, caller, trigger, 'deleted');
      return trigger;
    });
  }

  private async change(
    tx: Sql,
    caller: Caller,
    ref: Named,
    statement: string,
    values: unknown[] = [],
  ): Promise<Trigger> {
    const trigger = await tx.row<Trigger>(`${statement} where environment = $1 and name = $2 returning *`, [
      authorize(caller, Scope.RUN, ref.environment),
      ref.name,
      ...values,
    ]);
    if (trigger) return trigger;
    throw new DomainError('TRIGGER_NOT_FOUND', `There is no schedule or webhook "${ref.name}".`, {
      field: 'name',
    });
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
