import { Injectable, Logger } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { Keyring } from '../access/index.js';
import { canonicalJson, messageOf, sha256 } from '../platform/index.js';
import { hostedAgentOf, modelsOf, type Hydrated } from '../projects/index.js';
import type { ClaimedRun } from '../runs/index.js';
import { Runtime } from '../runtimes/index.js';
import type { LoadedModules } from '../sandbox/index.js';
import { LifecycleService, MAX_LEFT_TO_RUNS } from '../versions/index.js';

/** Says which runs may start from the same template, and keeps what a template had to leave to a version's runs. */
@Injectable()
export class WarmStarts {
  private readonly logger = new Logger(WarmStarts.name);
  /** By version, what this worker has recorded. */
  private readonly recorded = new LRUCache<string, Map<string, string>>({ max: 10_000 });

  constructor(
    private readonly keyring: Keyring,
    private readonly lifecycle: LifecycleService,
  ) {}

  /** The same for an environment's agents that have equal grants, whatever else a snapshot changes. */
  principalOf({ environment }: ClaimedRun, snapshot: Hydrated | null, name: string): string {
    const { tools, model, models, vendorTools, agents, policy } =
      (snapshot && hostedAgentOf(snapshot.graph, name)) ?? {};
    return canonicalJson({ environment, tools, model, models, vendorTools, agents, policy });
  }

  callsModels(snapshot: Hydrated | null, name: string): boolean {
    const agent = snapshot && hostedAgentOf(snapshot.graph, name);
    return !!agent && modelsOf(agent).length > 0;
  }

  /** An environment's runs have one seed of `hash()`, so that any template of theirs can resume or rehearse one. */
  variablesOf({ environment }: ClaimedRun, runtime: Runtime): Record<string, string> {
    if (runtime !== Runtime.PYTHON) return {};
    const { key } = this.keyring.derive('hash seed', this.keyring.firstId);
    return {
      PYTHONHASHSEED: `${Number.parseInt(sha256(key.toString('hex') + environment).slice(0, 8), 16) || 1}`,
    };
  }

  note({ version }: ClaimedRun, { reasons }: LoadedModules): void {
    if (!version) return;
    const known = this.recorded.get(version.id) ?? new Map<string, string>();
    const news = Object.entries(reasons)
      .filter(([module]) => !known.has(module))
      .slice(0, MAX_LEFT_TO_RUNS - known.size);
    if (news.length === 0) return;
    this.recorded.set(version.id, new Map([...known, ...news]));
    this.lifecycle
      .noteLeftToRuns(version.id, Object.fromEntries(news))
      .catch((error: unknown) => this.logger.warn(`A version's modules were not noted: ${messageOf(error)}`));
  }
}
