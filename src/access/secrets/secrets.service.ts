import { Injectable, Logger, type OnApplicationBootstrap } from '@nestjs/common';
import { And, In, Like, MoreThan, Not, Repository } from 'typeorm';
import { Database, InjectRepository, readPage, type Page, type Sql } from '../../platform/database/index.js';
import {
  assertAsExpected,
  assertValid,
  DomainError,
  MachineFault,
  messageOf,
  type Expectation,
} from '../../platform/index.js';
import { authorize, authorizeAdmin, Scope, type Caller } from '../caller.js';
import { recordChange } from '../changes/change.store.js';
import type { EnvironmentPageArgs } from '../changes/changes.resolver.js';
import { assertEnvironmentExists } from '../environments/environments.service.js';
import { readEnvFile, wrappingOf } from './env-file.js';
import { InstallationKeys } from './installation-keys.js';
import { Keyring } from './keyring.js';
import {
  SECRET_NAME,
  SecretRow,
  TOKENS_PREFIX,
  type SealedSecret,
  type Secret,
  type SecretKey,
} from './secret.entity.js';
import { MASKABLE, SecretDeleteInput, SecretSetInput, SecretsImportInput } from './secret.graphql.js';
import {
  FIND_MISSING,
  LIST_KEYS_IN_USE,
  LOCK_NAME,
  LOCK_UNDER_OTHER_KEYS,
  READ_SEALED,
  RESEAL,
} from './secret.store.js';

/** A call decrypts every secret that its snapshot names, to mask them in the answer. */
const MAX_SECRETS = 1000;
const OF_USERS = Not(Like('%:%'));

const tooMany = (): DomainError =>
  new DomainError('LIMIT_EXCEEDED', `An environment holds ${MAX_SECRETS} secrets at most. Delete one.`);

const contextOf = ({ environment, name }: SecretKey): string => `secret/${environment}/${name}`;

/**
 * The methods that take no caller are for Pawl's own features, and none of them is reachable from the API.
 */
@Injectable()
export class SecretsService implements OnApplicationBootstrap {
  private readonly logger = new Logger(SecretsService.name);

  constructor(
    private readonly database: Database,
    @InjectRepository(SecretRow) private readonly secrets: Repository<SecretRow>,
    private readonly keyring: Keyring,
    private readonly installationKeys: InstallationKeys,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    for (const id of (await this.keyIds()).filter((id) => !this.keyring.has(id))) {
      this.logger.warn(
        `Some secrets need the encryption key ${id}. Add it to PAWL_ENCRYPTION_KEYS, or set them again.`,
      );
    }
  }

  /** The keys that secrets are encrypted with. */
  async keyIds(): Promise<string[]> {
    const used = await this.database.rows(LIST_KEYS_IN_USE);
    return used.map(({ id }) => id);
  }

  async list(caller: Caller, filter: EnvironmentPageArgs = {}): Promise<Page<Secret>> {
    const environment = authorize(caller, [Scope.READ, Scope.APPLY], filter.environment);
    const cursor = { of: ({ name }: Secret) => name, accepts: (name: string) => SECRET_NAME.test(name) };
    return readPage(filter, cursor, async (after, take) => {
      const where = { environment, name: And(OF_USERS, MoreThan(after ?? '')) };
      const rows = await this.secrets.find({ where, order: { name: 'ASC' }, take });
      return rows.map((row) => {
        const { name, updatedBy, updatedAt } = row;
        return { name, updatedBy, updatedAt, readable: typeof this.open(row) === 'string' };
      });
    });
  }

  async set(caller: Caller, input: SecretSetInput): Promise<void> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(SecretSetInput, input);
    const wrapping = input.verbatim ? null : wrappingOf(input.name, input.value);
    if (wrapping) {
      const message = `${wrapping} If that is the value, store it verbatim (--verbatim).`;
      throw new DomainError('INVALID_INPUT', message, { field: 'verbatim' });
    }
    await this.database.transaction(async (tx) => {
      await this.lockAsExpected(tx, environment, input);
      await this.store(tx, caller, environment, [input]);
    });
  }

  /** Stores every value of a `.env` file that can be a secret, or nothing if any line is at fault. */
  async import(
    caller: Caller,
    input: SecretsImportInput,
  ): Promise<Record<'added' | 'replaced' | 'skipped', string[]>> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(SecretsImportInput, input);
    const entries = readEnvFile(input.text);
    if (entries.length === 0)
      throw new DomainError('INVALID_INPUT', 'This holds no NAME=value line.', { field: 'text' });
    if (entries.length > MAX_SECRETS) throw tooMany();
    const kept = entries.filter(({ value }) => MASKABLE.test(value));
    for (const { line, ...secret } of kept) {
      try {
        assertValid(SecretSetInput, secret);
      } catch (error) {
        throw new DomainError('INVALID_INPUT', `Line ${line}: ${messageOf(error)}`, { field: 'text', line });
      }
    }
    const names = kept.map(({ name }) => name);
    const replaced = await this.database.transaction(async (tx) => {
      const found = await this.lock(tx, environment, names);
      const taken = names.filter((name) => found.has(name));
      if (input.create && taken.length > 0)
        throw new DomainError(
          'NAME_TAKEN',
          `Nothing was stored, since these exist already: ${taken.join(', ')}.`,
          { field: 'create' },
        );
      await this.store(tx, caller, environment, kept);
      return taken;
    });
    return {
      added: names.filter((name) => !replaced.includes(name)),
      replaced,
      skipped: entries.filter((entry) => !kept.includes(entry)).map(({ name }) => name),
    };
  }

  async delete(caller: Caller, input: SecretDeleteInput): Promise<void> {
    const environment = authorize(caller, Scope.APPLY, input.environment);
    assertValid(SecretDeleteInput, input);
    await this.database.transaction(async (tx) => {
      await this.lockAsExpected(tx, environment, input);
      if (!(await this.remove(tx, environment, input.name))) {
        throw new DomainError('SECRET_NOT_FOUND', `"${environment}" has no secret ${input.name}.`, {
          field: 'name',
        });
      }
      await this.remove(tx, environment, TOKENS_PREFIX + input.name);
      await recordChange(tx, caller, {
        environment,
        action: 'secret.deleted',
        subject: `secret:${input.name}`,
      });
    });
  }

  /** Moves every secret to the current key, so that the older ones can be dropped. */
  async rotate(caller: Caller): Promise<{ rotated: number; unreadable: string[] }> {
    authorizeAdmin(caller);
    const keyId = this.keyring.currentId;
    return this.database.transaction(async (tx) => {
      const stale = await tx.rows(LOCK_UNDER_OTHER_KEYS, { keyId });
      const unreadable: string[] = [];
      const resealed = stale.flatMap((row) => {
        const value = this.open(row);
        if (typeof value === 'string') return { ...row, sealed: this.keyring.seal(contextOf(row), value) };
        unreadable.push(`${row.environment}/${row.name}`);
        return [];
      });
      const rotated = await tx.execute(RESEAL, { resealed: JSON.stringify(resealed) });
      await this.installationKeys.retireAllBut(tx, keyId);
      const change = { environment: null, action: 'secrets.rotated', subject: 'secrets' };
      await recordChange(tx, caller, { ...change, detail: { keyId, rotated } });
      return { rotated, unreadable };
    });
  }

  /** The values as they are at this moment. One that cannot be decrypted gives its error, and spoils no other. */
  async reveal(environment: string, names: readonly string[]): Promise<Map<string, string | Error>> {
    if (names.length === 0) return new Map();
    const rows = await this.database.rows(READ_SEALED, { environment, names });
    return new Map(rows.map((row) => [row.name, this.open(row)]));
  }

  /** Which of these names have no secret. */
  async missing(environment: string, names: readonly string[]): Promise<string[]> {
    const rows = await this.database.rows(FIND_MISSING, { environment, names });
    return rows.map(({ name }) => name);
  }

  async read(environment: string, name: string): Promise<string | null> {
    const value = (await this.reveal(environment, [name])).get(name) ?? null;
    if (value instanceof Error) throw value;
    return value;
  }

  /** A feature keeps its own secrets under names with a colon, such as `trigger:<id>`. */
  async put(tx: Sql, environment: string, name: string, value: string, actor = 'pawl'): Promise<void> {
    const sealed = this.keyring.seal(contextOf({ environment, name }), value);
    const row = { environment, name, sealed, updatedBy: actor, updatedAt: () => 'now()' };
    await tx.repository(SecretRow).upsert(row, ['environment', 'name']);
  }

  /** Changes a feature's secret, one change at a time. A damaged value counts as none. `now` is the database's. */
  revise(
    environment: string,
    name: string,
    revision: (stored: string | undefined, now: Date) => string,
  ): Promise<string> {
    return this.database.transaction(async (tx) => {
      const { now } = await tx.one(LOCK_NAME, { context: contextOf({ environment, name }) });
      const row = await tx.row(READ_SEALED, { environment, names: [name] });
      const stored = row && this.open(row);
      if (stored instanceof MachineFault) throw stored;
      const value = revision(typeof stored === 'string' ? stored : undefined, now);
      if (value !== stored) await this.put(tx, environment, name, value);
      return value;
    });
  }

  async remove(tx: Sql, environment: string, name: string): Promise<boolean> {
    const { affected } = await tx.repository(SecretRow).delete({ environment, name });
    return Boolean(affected);
  }

  /** Users change an environment's secrets one change at a time. Gives those of `names` that exist. */
  private async lock(
    tx: Sql,
    environment: string,
    names: string[],
  ): Promise<Map<string, Pick<SecretRow, 'updatedAt' | 'updatedBy'>>> {
    await tx.execute(LOCK_NAME, { context: `secrets/${environment}` });
    const rows = await tx.repository(SecretRow).findBy({ environment, name: In(names) });
    return new Map(rows.map(({ name, updatedAt, updatedBy }) => [name, { updatedAt, updatedBy }]));
  }

  private async lockAsExpected(
    tx: Sql,
    environment: string,
    change: Expectation & { name: string },
  ): Promise<void> {
    const found = await this.lock(tx, environment, [change.name]);
    assertAsExpected(`secret ${change.name}`, change, found.get(change.name) ?? null);
  }

  private async store(
    tx: Sql,
    caller: Caller,
    environment: string,
    secrets: { name: string; value: string }[],
  ): Promise<void> {
    await assertEnvironmentExists(tx, environment);
    // In the order in which a rotation locks them.
    for (const { name, value } of secrets.toSorted((a, b) => (a.name < b.name ? -1 : 1))) {
      await this.put(tx, environment, name, value, caller.actor);
      await recordChange(tx, caller, { environment, action: 'secret.set', subject: `secret:${name}` });
    }
    if ((await tx.repository(SecretRow).countBy({ environment, name: OF_USERS })) > MAX_SECRETS)
      throw tooMany();
  }

  private open(row: SealedSecret): string | Error {
    try {
      return this.keyring.open(contextOf(row), row.sealed);
    } catch (error) {
      const message = `The secret ${row.name} cannot be read. ${messageOf(error)} Or set it again.`;
      if (error instanceof MachineFault) return new MachineFault(error.code, message, error.need);
      if (error instanceof DomainError) return new DomainError(error.code, message);
      throw error;
    }
  }
}
