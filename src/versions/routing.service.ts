import { Injectable } from '@nestjs/common';
import { assertNotArchived, type Agent } from '../agents/index.js';
import { Database, type Sql } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { LOCK_CANARY, setCanarySlots } from './activation.store.js';
import { BindingsService, versioningDisabled, type Binding } from './bindings.service.js';
import { isInShare } from './canary.js';
import type { Version } from './version.entity.js';
import { VersionsService } from './versions.service.js';

/** The side of a canary that a session has taken: the candidate, or with null the active version. */
export interface Side {
  candidateId: string | null;
}

export interface Route {
  versioned: boolean;
  /** Binds this version, whichever one is serving. */
  versionNumber?: number | null;
  stickyKey?: string | null;
  /** It holds whatever the share is, and however many runs the trial has had. */
  side?: Side | null;
}

/**
 * Checks a run against a binding, and throws a `DomainError` to refuse it. What it returns writes the run, or
 * gives null for none. That may happen inside a transaction, so it has to use `sql` alone.
 */
export type PrepareRun<Run> = (binding: Binding) => WriteRun<Run> | Promise<WriteRun<Run>>;
type WriteRun<Run> = (sql: Sql) => Promise<Run | null>;

/** Chooses the code for a new run: the version that it names, the candidate, or what is serving. */
@Injectable()
export class RoutingService {
  constructor(
    private readonly database: Database,
    private readonly versions: VersionsService,
    private readonly bindings: BindingsService,
  ) {}

  /** With no canary and no named version, this adds no statement to the one that writes the run. */
  async route<Run>(agent: Agent, route: Route, prepare: PrepareRun<Run>): Promise<Run | null> {
    const { versioned, versionNumber, side } = route;
    if (typeof versionNumber === 'number') {
      if (!versioned) throw versioningDisabled('versionNumber');
      assertNotArchived(agent);
      return (await prepare(bindingTo(await this.versions.getBuilt(agent, versionNumber))))(this.database);
    }
    if (side?.candidateId) return this.stayOnCandidate(side.candidateId, prepare);
    const onCandidate = versioned && !side && (await this.tryCandidate(agent, route, prepare));
    return onCandidate || (await prepare(await this.bindings.bind(agent, versioned)))(this.database);
  }

  private async tryCandidate<Run>(agent: Agent, route: Route, prepare: PrepareRun<Run>): Promise<Run | null> {
    if (agent.canaryVersionId === null || agent.canarySlots === 0) return null;
    const candidate = await this.versions.load(agent.canaryVersionId);
    if (!candidate?.canary || !isInShare(candidate.canary.percent, candidate.id, route.stickyKey))
      return null;
    const create = await unlessRefused(prepare, { ...bindingTo(candidate), canary: true });
    return create && this.writeOnTrial(candidate, create, { needsSlot: true });
  }

  private async stayOnCandidate<Run>(id: string, prepare: PrepareRun<Run>): Promise<Run | null> {
    const candidate = await this.versions.load(id);
    if (!candidate) return null;
    const create = await prepare({ ...bindingTo(candidate), canary: true });
    return this.writeOnTrial(candidate, create, { needsSlot: false });
  }

  /** The run commits under the lock, so the trial's count is exact and none binds a withdrawn candidate. */
  private writeOnTrial<Run>(
    candidate: Version,
    create: WriteRun<Run>,
    { needsSlot }: { needsSlot: boolean },
  ): Promise<Run | null> {
    return this.database.transaction(async (tx) => {
      const open = await tx.row(LOCK_CANARY, candidate);
      if (!open || (needsSlot && open.canarySlots === 0)) return null;
      const run = await create(tx);
      if (run && open.canarySlots) await setCanarySlots(tx, candidate.agentId, open.canarySlots - 1);
      return run;
    });
  }
}

function bindingTo({ id, agentId, paramsSchema }: Version): Binding {
  return { agentId, versionId: id, code: null, originId: id, paramsSchema };
}

async function unlessRefused<Run>(prepare: PrepareRun<Run>, binding: Binding): Promise<WriteRun<Run> | null> {
  try {
    return await prepare(binding);
  } catch (error) {
    if (error instanceof DomainError) return null;
    throw error;
  }
}
