import { Injectable } from '@nestjs/common';
import DataLoader from 'dataloader';
import { LRUCache } from 'lru-cache';
import { authorize, ChangesService, Scope, type Caller, type EnvironmentPageArgs } from '../access/index.js';
import { batchBy, Database, type Page } from '../platform/database/index.js';
import { DomainError, MIB } from '../platform/index.js';
import { SingleFlight } from '../platform/storage/index.js';
import { compareAside, Severity, type Hydrated, type Risk, type Snapshot } from '../projects/index.js';
import { ArtifactStore } from './artifact.store.js';
import { hydrateGraph, readVerified } from './persistence.js';
import { SnapshotSettings } from './snapshots.settings.js';
import { markSupersededRuns, type PinnedRun } from './superseded.js';

export const SEES_SNAPSHOTS = [Scope.READ, Scope.APPLY];
/** The change log's name for an environment's current snapshot. */
export const SNAPSHOT_SUBJECT = 'snapshot';
const MAX_CACHED = 500;
const MAX_CACHED_RISKS_MIB = 16;

/** One move of an environment's pointer. */
export interface Applied {
  id: string;
  actor: string;
  createdAt: Date;
  digest: string;
  previousDigest: string | null;
  restored: boolean;
  highRisks: number;
}

/** Reads snapshots. The methods that take no caller serve runs, whose callers were checked at dispatch. */
@Injectable()
export class SnapshotsService {
  readonly store: ArtifactStore;
  /** For following a link from a record that the caller has already been allowed to see. */
  readonly load = batchBy<Snapshot>(
    ({ digest }) => digest,
    (digests) => this.store.snapshots(digests),
  );
  private readonly hydrated: LRUCache<string, Hydrated>;
  private readonly hydrating = new SingleFlight<Hydrated>();
  private readonly risks = new LRUCache<string, Risk[], Applied>({
    max: MAX_CACHED,
    maxSize: MAX_CACHED_RISKS_MIB * MIB,
    sizeCalculation: (risks) => JSON.stringify(risks).length,
    fetchMethod: (_key, _stale, { context }) => this.compare(context),
    ignoreFetchAbort: true,
  });
  private readonly lastSeen = new Map<string, string>();
  private readonly superseded = new DataLoader<PinnedRun, boolean>(
    async (runs) => {
      await markSupersededRuns(this.store, runs);
      return runs.map(({ superseded }) => superseded ?? false);
    },
    { cache: false },
  );

  constructor(
    database: Database,
    settings: SnapshotSettings,
    private readonly changes: ChangesService,
  ) {
    this.store = new ArtifactStore(database);
    this.hydrated = new LRUCache({
      max: MAX_CACHED,
      maxSize: settings.cacheMib * MIB,
      sizeCalculation: ({ bytes }) => bytes,
    });
  }

  async findCurrent(caller: Caller, environment?: string | null): Promise<Snapshot | null> {
    const digest = await this.store.currentDigest(authorize(caller, SEES_SNAPSHOTS, environment));
    return digest === null ? null : this.load(digest);
  }

  /** By its digest, or by eight or more of its first characters. */
  async find(
    caller: Caller,
    { environment, digest }: { environment?: string | null; digest: string },
  ): Promise<Snapshot | null> {
    const target = authorize(caller, SEES_SNAPSHOTS, environment);
    if (!/^[\da-f]{8,64}$/i.test(digest)) return null;
    const [snapshot = null, other] = await this.store.snapshotsStartingWith(target, digest.toLowerCase());
    if (!other) return snapshot;
    throw new DomainError('INVALID_INPUT', `More than one digest starts with ${digest}. Give more of it.`, {
      field: 'digest',
    });
  }

  async open(caller: Caller, { environment, digest }: Snapshot): Promise<Hydrated> {
    authorize(caller, SEES_SNAPSHOTS, environment);
    return this.hydrate(digest);
  }

  /** Newest first. */
  async history(caller: Caller, page: EnvironmentPageArgs = {}): Promise<Page<Applied>> {
    const { nodes, pageInfo } = await this.changes.list(caller, { ...page, subject: SNAPSHOT_SUBJECT });
    return {
      pageInfo,
      nodes: nodes.map(
        ({ id, actor, createdAt, detail }) => ({ ...detail, id, actor, createdAt }) as Applied,
      ),
    };
  }

  /** What a move changed. It is worked out again from the two snapshots, so it takes no room. */
  async risksOf(move: Applied): Promise<Risk[]> {
    const { digest, previousDigest } = move;
    try {
      return await this.risks.forceFetch(`${previousDigest} ${digest}`, { context: move });
    } catch (error) {
      if (!(error instanceof DomainError)) throw error;
      const message = `The changes cannot be shown. ${error.message}`;
      return [{ severity: Severity.HIGH, category: 'resource', resource: 'Project', path: '', message }];
    }
  }

  /** A snapshot never changes, so one that has been checked is kept. */
  async hydrate(digest: string): Promise<Hydrated> {
    return (
      this.hydrated.get(digest) ??
      this.hydrating.run(digest, async () => {
        const hydrated = await hydrateGraph(this.store, digest);
        this.hydrated.set(digest, hydrated);
        return hydrated;
      })
    );
  }

  async current(environment: string): Promise<Hydrated | null> {
    const digest = await this.refresh(environment);
    return digest === null ? null : this.hydrate(digest);
  }

  /**
   * Pins the current snapshot without asking which it is. `create` gets the one that was current last time. Its
   * write must hold only while `isCurrentSnapshot` does, and give null otherwise: it is then tried with the new one.
   */
  async pinning<T>(
    environment: string,
    create: (snapshot: Hydrated | null) => Promise<T | null>,
  ): Promise<T> {
    let digest = this.lastSeen.get(environment) ?? null;
    for (;;) {
      let refusal: DomainError | undefined;
      try {
        const created = await create(digest === null ? null : await this.hydrate(digest));
        if (created !== null) return created;
      } catch (error) {
        if (!(error instanceof DomainError)) throw error;
        refusal = error;
      }
      const current = await this.refresh(environment);
      // A refusal counts only if it came from the snapshot that is really current.
      if (refusal && current === digest) throw refusal;
      digest = current;
    }
  }

  /** The calls of one tick share one look-up per environment. It never fails. */
  isSuperseded({ environment, snapshotDigest }: PinnedRun): Promise<boolean> {
    return this.superseded.load({ environment, snapshotDigest });
  }

  /** It takes turns with the environment's other history, and leaves its plans theirs. */
  private async compare({ digest, previousDigest }: Applied): Promise<Risk[]> {
    const { risks } = await compareAside(`history of ${(await this.load(digest))?.environment}`, async () => [
      previousDigest === null ? null : await readVerified(this.store, previousDigest),
      await readVerified(this.store, digest),
    ]);
    return risks;
  }

  private async refresh(environment: string): Promise<string | null> {
    const digest = await this.store.currentDigest(environment);
    if (digest === null) this.lastSeen.delete(environment);
    else this.lastSeen.set(environment, digest);
    return digest;
  }
}
