import { randomUUID } from 'node:crypto';
import { setTimeout as delay } from 'node:timers/promises';
import { Injectable, type BeforeApplicationShutdown } from '@nestjs/common';
import { SecretsService } from '../../access/index.js';
import { outlastOutage } from '../../platform/database/index.js';
import { HttpClient, HttpError } from '../../platform/http/index.js';
import { DomainError, messageOf, MIB, sha256 } from '../../platform/index.js';
import { CallError, callError } from '../call.js';
import { Masker } from '../secrets/masker.js';
import { newestFor, readRecord, withToken, type TokenRecord } from '../secrets/token-record.js';
import { mayPass } from '../tools/retry.js';
import { noToken, type Issued, type Post, type TokenNeed } from './issuer.js';

const ISSUE_MS = 20_000;
/** A worker that has not stored its token by then is taken for dead. */
const RENEWAL_MS = ISSUE_MS + 5000;
const POLL_MS = 100;
/** A refresh token that has just been replaced exists nowhere else, so it is worth a long wait for the database. */
const STORE_MS = 600_000;
const USUAL_LIFE_SECONDS = 3600;
const MARGIN_SECONDS = 60;

type Need = TokenNeed & { environment: string };
type Revision = (record: TokenRecord, nowMs: number) => TokenRecord;

export function usableIn(record: TokenRecord, { issuer, refused }: TokenNeed): string | undefined {
  const { value, renewAtMs = 0 } = newestFor(record, issuer.purpose) ?? {};
  return value !== refused && Date.now() < renewAtMs ? value : undefined;
}

/**
 * Obtains access tokens, one worker at a time: a service that sees a refresh token twice takes it for stolen. A renewal
 * belongs to no run, so no cancel cuts it off, and it holds no connection to the database while it waits.
 */
@Injectable()
export class Tokens implements BeforeApplicationShutdown {
  private readonly underWay = new Map<string, Promise<TokenRecord>>();

  constructor(
    private readonly secrets: SecretsService,
    private readonly http: HttpClient,
  ) {}

  /** Gives the record once its newest token for the issuer's purpose is one to use. */
  renew(environment: string, need: TokenNeed): Promise<TokenRecord> {
    const key = JSON.stringify([environment, need.record, need.issuer.purpose, need.refused]);
    const renewal =
      this.underWay.get(key) ??
      this.takeTurn({ ...need, environment }).finally(() => this.underWay.delete(key));
    this.underWay.set(key, renewal);
    return renewal;
  }

  async beforeApplicationShutdown(): Promise<void> {
    await Promise.allSettled(this.underWay.values());
  }

  private async takeTurn(need: Need): Promise<TokenRecord> {
    const id = randomUUID();
    for (; ; await delay(POLL_MS)) {
      // It runs from before the claim, so a worker that was frozen past its turn sends nothing.
      const signal = AbortSignal.timeout(ISSUE_MS);
      const record = await this.revise(need, signal, (stored, nowMs) => {
        const isTaken = stored.renewal && stored.renewal.id !== id && stored.renewal.untilMs > nowMs;
        return isTaken || usableIn(stored, need)
          ? stored
          : { ...stored, renewal: { id, untilMs: nowMs + RENEWAL_MS } };
      });
      if (record.renewal?.id === id) return this.obtain(need, record, signal);
      if (usableIn(record, need)) return record;
    }
  }

  private async obtain(need: Need, claimed: TokenRecord, signal: AbortSignal): Promise<TokenRecord> {
    const { issuer } = need;
    const lineage = sha256(issuer.firstRefreshToken ?? '');
    const refreshTokenIn = (record: TokenRecord): string | undefined =>
      newestFor(record, lineage)?.value ?? issuer.firstRefreshToken;
    const finish = (revision: (record: TokenRecord) => TokenRecord): Promise<TokenRecord> =>
      this.revise(need, AbortSignal.timeout(STORE_MS), (stored) =>
        revision(stored.renewal?.id === claimed.renewal?.id ? { tokens: stored.tokens } : stored),
      );

    const spent = refreshTokenIn(claimed);
    const issued = await issuer.issue(this.postUntil(signal), spent).catch(async (error: unknown) => {
      await finish((stored) => stored);
      if (!(error instanceof CallError) || !spent) throw error;
      throw callError(error.code, new Masker([spent]).text(error.message));
    });
    return finish((stored) => {
      const record = withToken(stored, {
        purpose: issuer.purpose,
        value: issued.accessToken,
        renewAtMs: renewalOf(issued),
      });
      // A worker that comes back late must not undo what another has done since.
      const isNext = spent !== undefined && refreshTokenIn(stored) === spent;
      return isNext ? withToken(record, { purpose: lineage, value: issued.refreshToken ?? spent }) : record;
    });
  }

  private postUntil(signal: AbortSignal): Post {
    return async (request) => {
      const { host } = request.url;
      const answer = await this.http
        .send({ ...request, method: 'POST', signal, maxBytes: MIB })
        .catch((error: unknown) => {
          if (error instanceof HttpError && error.code === 'EGRESS_DENIED') throw error;
          throw noToken(
            signal.aborted ? `${host} gave no answer in ${ISSUE_MS / 1000} s.` : messageOf(error),
          );
        });
      if (mayPass(answer.status)) throw noToken(`${host} answered with the status ${answer.status}.`);
      return answer;
    };
  }

  private async revise(
    { environment, record }: Need,
    signal: AbortSignal,
    revision: Revision,
  ): Promise<TokenRecord> {
    const revise = (): Promise<string> =>
      this.secrets.revise(environment, record, (stored, now) =>
        JSON.stringify(revision(readRecord(stored), now.getTime())),
      );
    try {
      return readRecord(await outlastOutage(revise, signal));
    } catch (error) {
      throw noToken(error instanceof DomainError ? error.message : "Pawl's own database could not be used.");
    }
  }
}

function renewalOf({ lifeSeconds = USUAL_LIFE_SECONDS }: Issued): number {
  return Date.now() + (lifeSeconds - Math.min(MARGIN_SECONDS, lifeSeconds / 2)) * 1000;
}
