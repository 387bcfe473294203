import { randomBytes } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import { MinLength } from 'class-validator';
import { IsNull, Repository } from 'typeorm';
import { v7 as uuid } from 'uuid';
import { Database, InjectRepository, Signals } from '../../platform/database/index.js';
import { assertValid, DomainError, NAME, RequestError, sha256, TextSetting } from '../../platform/index.js';
import { adminCaller, authorizeAdmin, Scope, type Caller } from '../caller.js';
import { recordChange } from '../changes/change.store.js';
import { assertEnvironmentExists } from '../environments/environments.service.js';
import { ApiKey } from './api-key.entity.js';
import { ApiKeyCreateInput, ApiKeyRevokeInput } from './api-key.graphql.js';
import { FIND_LIVE_KEY, REVOKE_KEY } from './api-key.store.js';

/** Signalled when a key is revoked or a session is closed. */
export const ACCESS_ENDED = 'access-ended';

export class KeySettings {
  /** The key that administers the installation. If it is unset, nobody can. A worker needs none. */
  @TextSetting('PAWL_ADMIN_KEY')
  @MinLength(8, { message: 'PAWL_ADMIN_KEY needs 8 characters or more. Try: openssl rand -hex 32' })
  adminKey?: string;
}

export function generateKey(): string {
  return `pawl_${randomBytes(32).toString('base64url')}`;
}

@Injectable()
export class ApiKeysService {
  private readonly adminKeyHash: string | null;

  constructor(
    private readonly database: Database,
    @InjectRepository(ApiKey) private readonly keys: Repository<ApiKey>,
    private readonly signals: Signals,
    { adminKey }: KeySettings,
  ) {
    this.adminKeyHash = adminKey ? sha256(adminKey) : null;
  }

  async authenticate(key: string | undefined): Promise<Caller> {
    if (!key) throw new RequestError('UNAUTHENTICATED', 'Send a key as "Authorization: Bearer <key>".');
    // Hashes are compared, so the time that it takes says nothing about a key.
    const hash = sha256(key);
    if (hash === this.adminKeyHash) return adminCaller();
    const found = await this.database.row(FIND_LIVE_KEY, { hash });
    if (!found) throw new RequestError('UNAUTHENTICATED', 'This key is unknown or revoked.');
    return {
      environment: found.environment,
      scopes: found.scopes,
      actor: `${found.name} (${found.id.slice(-8)})`,
      keyId: found.id,
      ...(found.agents && {
        limit: { agents: found.agents, workflows: found.workflows ?? [], namespace: found.name },
      }),
    };
  }

  isLive(id: string): Promise<boolean> {
    return this.keys.existsBy({ id, revokedAt: IsNull() });
  }

  async list(caller: Caller): Promise<ApiKey[]> {
    authorizeAdmin(caller);
    return this.keys.find({ order: { id: 'DESC' } });
  }

  async create(caller: Caller, input: ApiKeyCreateInput): Promise<{ key: string; apiKey: ApiKey }> {
    authorizeAdmin(caller);
    assertValid(ApiKeyCreateInput, input);
    const { environment, name } = input;
    const scopes = [...new Set(input.scopes)];
    const limit = limitOf(input);
    const key = generateKey();
    return this.database.transaction(async (tx) => {
      await assertEnvironmentExists(tx, environment);
      const apiKey = this.keys.create({
        id: uuid(),
        environment,
        name,
        hash: sha256(key),
        scopes,
        agents: null,
        workflows: null,
        ...limit,
        revokedAt: null,
      });
      await tx.repository(ApiKey).insert(apiKey);
      await recordChange(tx, caller, {
        environment,
        action: 'key.created',
        subject: `key:${apiKey.id}`,
        detail: { name, scopes, ...limit },
      });
      return { key, apiKey };
    });
  }

  async revoke(caller: Caller, input: ApiKeyRevokeInput): Promise<ApiKey> {
    authorizeAdmin(caller);
    assertValid(ApiKeyRevokeInput, input);
    return this.database.transaction(async (tx) => {
      const apiKey = await tx.row(REVOKE_KEY, input);
      if (!apiKey) throw new DomainError('KEY_NOT_FOUND', 'There is no key with this id.', { field: 'id' });
      const { environment, id, name } = apiKey;
      await recordChange(tx, caller, {
        environment,
        action: 'key.revoked',
        subject: `key:${id}`,
        detail: { name },
      });
      await this.signals.send(tx, ACCESS_ENDED);
      return apiKey;
    });
  }
}

/** An empty list is refused, lest it be taken for no limit. */
function limitOf({
  name,
  scopes,
  agents,
  workflows,
}: ApiKeyCreateInput): Partial<Pick<ApiKey, 'agents' | 'workflows'>> {
  if (!agents && !workflows) return {};
  const refuse = (field: string, message: string): DomainError =>
    new DomainError('INVALID_INPUT', message, { field });
  if (!agents?.length && !workflows?.length)
    throw refuse('agents', 'Name an agent or a workflow, or leave both lists out.');
  if (scopes.some((scope) => scope !== Scope.RUN))
    throw refuse(
      'scopes',
      'A limited key has the RUN scope alone, since the others open the whole environment.',
    );
  if (!NAME.test(name))
    throw refuse(
      'name',
      "A limited key's name begins the names of its sessions. Use up to 63 letters, digits, dots, dashes and underscores.",
    );
  return { agents: [...new Set(agents)], workflows: [...new Set(workflows)] };
}
