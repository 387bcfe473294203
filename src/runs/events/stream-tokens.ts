import { Injectable } from '@nestjs/common';
import { ApiKeysService, Keyring, type Caller } from '../../access/index.js';
import { DomainError, MachineFault, RequestError } from '../../platform/index.js';
import type { RunSummary } from '../run.entity.js';

const LIFETIME_MS = 24 * 3_600_000;

interface Claims {
  keyId?: string;
  expiresAt: number;
}

const contextOf = (runId: string): string => `run-stream:${runId}`;

/** Lets someone with no key read one run's stream. A token is sealed to its run, so nothing is stored. */
@Injectable()
export class StreamTokens {
  constructor(
    private readonly keyring: Keyring,
    private readonly keys: ApiKeysService,
  ) {}

  /** For a run that the caller has already been allowed to see. `EventSource` sends no header, so the token is in the query. */
  pathFor({ keyId }: Caller, { id }: Pick<RunSummary, 'id'>): string {
    const claims: Claims = { keyId, expiresAt: Date.now() + LIFETIME_MS };
    const sealed = this.keyring.seal(contextOf(id), JSON.stringify(claims));
    return `/runs/${id}/events?token=${Buffer.from(sealed).toString('base64url')}`;
  }

  /** A token ends with the key that asked for it. */
  async check(runId: string, token: string): Promise<void> {
    const claims = this.open(runId, token);
    if (claims && claims.expiresAt > Date.now() && (!claims.keyId || (await this.keys.isLive(claims.keyId))))
      return;
    throw new RequestError(
      'UNAUTHENTICATED',
      "This token is not this run's, or has ended. Ask for the run's streamPath again.",
    );
  }

  private open(runId: string, token: string): Claims | null {
    try {
      const sealed = Buffer.from(token, 'base64url').toString();
      return JSON.parse(this.keyring.open(contextOf(runId), sealed)) as Claims;
    } catch (error) {
      if (error instanceof DomainError || error instanceof MachineFault) return null;
      throw error;
    }
  }
}
