import { Injectable } from '@nestjs/common';
import {
  assertEnvironmentExists,
  authorize,
  Environment,
  recordChange,
  Scope,
  SecretsService,
  type Caller,
} from '../access/index.js';
import { Database } from '../platform/database/index.js';
import { DomainError, throwFaults } from '../platform/index.js';
import { readUploads } from '../platform/storage/index.js';
import {
  compareAside,
  compileAside,
  Severity,
  type Built,
  type Risk,
  type Stored,
} from '../projects/index.js';
import { ArtifactStore } from './artifact.store.js';
import { persist, readVerified } from './persistence.js';
import { RunAllowance } from './run-allowance.js';
import type { Consent, SnapshotInput, SnapshotRestoreInput } from './snapshot.graphql.js';
import { SEES_SNAPSHOTS, SNAPSHOT_SUBJECT, SnapshotsService } from './snapshots.service.js';
import { SnapshotSettings } from './snapshots.settings.js';

const RISKS_NAMED = 5;

export interface Plan {
  digest: string;
  /** The snapshot that it was compared with. */
  previousDigest: string | null;
  risks: Risk[];
  warnings: string[];
  /** What it would make current. */
  proposed: Stored;
}

export class RiskNotAcceptedError extends DomainError {
  constructor(readonly plan: Plan) {
    const high = highRisksOf(plan).map(({ message }) => message);
    const more = high.length > RISKS_NAMED ? ` There are ${high.length - RISKS_NAMED} more.` : '';
    super(
      'RISK_NOT_ACCEPTED',
      `This has HIGH risks, so it needs acceptRisks. ${high.slice(0, RISKS_NAMED).join(' ')}${more}`,
      {
        field: 'acceptRisks',
      },
    );
  }
}

const highRisksOf = ({ risks }: Plan): Risk[] => risks.filter(({ severity }) => severity === Severity.HIGH);

/** Changes an environment's authority. Whatever is refused stores nothing. */
@Injectable()
export class ApplyService {
  constructor(
    private readonly database: Database,
    private readonly settings: SnapshotSettings,
    private readonly snapshots: SnapshotsService,
    private readonly secrets: SecretsService,
    private readonly allowance: RunAllowance,
  ) {}

  async plan(caller: Caller, input: SnapshotInput): Promise<Plan> {
    return this.compare(
      await this.compile(authorize(caller, SEES_SNAPSHOTS, input.environment), input),
      input,
    );
  }

  async apply(caller: Caller, input: SnapshotInput): Promise<Plan> {
    const built = await this.compile(authorize(caller, Scope.APPLY, input.environment), input);
    return this.makeCurrent(caller, built, input, false);
  }

  /** Makes an earlier snapshot current again. That can widen authority, so it is judged like any apply. */
  async restore(caller: Caller, input: SnapshotRestoreInput): Promise<Plan> {
    const environment = authorize(caller, input.dryRun ? SEES_SNAPSHOTS : Scope.APPLY, input.environment);
    const snapshot = await this.snapshots.find(caller, input);
    if (!snapshot) {
      throw new DomainError(
        'SNAPSHOT_NOT_FOUND',
        `"${environment}" has no such snapshot. Give 8 or more characters of a digest from its history.`,
        { field: 'digest' },
      );
    }
    const built = { ...(await readVerified(this.snapshots.store, snapshot.digest)), warnings: [] };
    return input.dryRun ? this.compare(built, input, true) : this.makeCurrent(caller, built, input, true);
  }

  private async compile(environment: string, { files }: SnapshotInput): Promise<Built> {
    await assertEnvironmentExists(this.database, environment);
    return compileAside(readUploads(files, this.settings), environment);
  }

  private async compare(built: Built, { expectedDigest }: Consent, restored = false): Promise<Plan> {
    const { digest, environment } = built.snapshot;
    const previousDigest = await this.snapshots.store.currentDigest(environment);
    if (typeof expectedDigest === 'string' && expectedDigest !== (previousDigest ?? '')) {
      throw new DomainError(
        'STALE_PLAN',
        `The current snapshot is now ${previousDigest ?? 'none'}. Plan again.`,
        {
          field: 'expectedDigest',
        },
      );
    }
    const warnings = [...built.warnings];
    // A damaged snapshot must not stand in the way of its own replacement.
    const noteDamage = (error: unknown): null => {
      if (!(error instanceof DomainError)) throw error;
      warnings.push(`Everything is shown as new. ${error.message}`);
      return null;
    };
    const readCurrent = async (): Promise<Stored | null> => {
      if (digest === previousDigest) return built;
      return previousDigest === null
        ? null
        : readVerified(this.snapshots.store, previousDigest).catch(noteDamage);
    };
    const { risks, secrets, unchecked, agents } = await compareAside(environment, async () => [
      await readCurrent(),
      built,
    ]);
    const excess = this.allowance.findFaults({ agents });
    // The way back to an earlier snapshot stays open, and its runs are held to the ceilings.
    if (restored) warnings.push(...excess.map(({ message }) => message));
    else throwFaults(excess);
    for (const site of unchecked)
      warnings.push(`${site}: This snapshot lacks the file, so any value passes.`);
    for (const name of await this.secrets.missing(environment, [...secrets.keys()]))
      warnings.push(`${secrets.get(name)}: The secret ${name} is not set. Run \`pawl secrets set ${name}\`.`);
    return { digest, previousDigest, risks, warnings, proposed: built };
  }

  /** The pointer moves only from the snapshot that the risks were judged against. */
  private async makeCurrent(
    caller: Caller,
    built: Built,
    consent: Consent,
    restored: boolean,
  ): Promise<Plan> {
    const plan = await this.compare(built, consent, restored);
    const { digest, previousDigest } = plan;
    const { environment } = built.snapshot;
    const highRisks = highRisksOf(plan).length;
    if (highRisks > 0 && !consent.acceptRisks) throw new RiskNotAcceptedError(plan);
    const done = await this.database.transaction(async (tx) => {
      const store = new ArtifactStore(tx);
      await tx
        .repository(Environment)
        .findOne({ where: { name: environment }, lock: { mode: 'for_no_key_update' } });
      if ((await store.currentDigest(environment)) !== previousDigest) return false;
      await persist(store, built);
      // Rows that were there already are kept, so make sure that they are whole.
      await readVerified(store, digest);
      if (digest === previousDigest) return true;
      await recordChange(tx, caller, {
        environment,
        action: restored ? 'snapshot.restored' : 'snapshot.applied',
        subject: SNAPSHOT_SUBJECT,
        detail: { digest, previousDigest, restored, highRisks },
      });
      return true;
    });
    return done ? plan : this.makeCurrent(caller, built, consent, restored);
  }
}
