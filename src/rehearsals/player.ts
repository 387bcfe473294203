import { Injectable } from '@nestjs/common';
import { LRUCache } from 'lru-cache';
import { ImagesService } from '../builds/index.js';
import { CodeAgentRunner } from '../execution/index.js';
import type { Part, Performance } from '../gateway/index.js';
import { Database } from '../platform/database/index.js';
import { DomainError } from '../platform/index.js';
import { paramsFor, type Run } from '../runs/index.js';
import { Runtime } from '../runtimes/index.js';
import { GUEST } from '../sandbox/index.js';
import {
  findSingleFilePackages,
  LifecycleService,
  VersionsService,
  type Version,
} from '../versions/index.js';
import { shiftsOfLines, shiftsOfPositions, type Shifts } from './shifts.js';

const LOG_BYTES = 8192;

export type Take = Performance & { log: string; durationMs: number };
export type Terms = Pick<Part, 'snapshot' | 'hurries' | 'purse' | 'isLooping' | 'signal'> & {
  snapshotDigest: string | null;
};

export class ParamsRefused extends Error {}

/** Has one version play one recorded run. */
@Injectable()
export class Player {
  private readonly shifts = new LRUCache<string, Promise<Record<string, Shifts>>>({ max: 32, ttl: 60_000 });

  constructor(
    private readonly database: Database,
    private readonly versions: VersionsService,
    private readonly lifecycle: LifecycleService,
    private readonly images: ImagesService,
    private readonly runner: CodeAgentRunner,
  ) {}

  async play(version: Version, run: Run, { snapshotDigest, ...terms }: Terms): Promise<Take> {
    const { agentName: name, runtime, legacy } = version;
    const params = await paramsFor(name, version, terms.snapshot, run.params).catch((error: unknown) => {
      throw error instanceof DomainError ? new ParamsRefused(error.message) : error;
    });
    const requirements = legacy ? await findSingleFilePackages(this.database, runtime) : null;
    const shifts = run.versionId === null ? {} : await this.shiftsBetween(run.versionId, version);
    const whereabouts = { agent: { name, runtime }, version, requirements, code: null, keyId: null };
    const started = performance.now();
    let log = Buffer.alloc(0);
    const played = await this.runner.rehearse({
      ...terms,
      run: { ...run, ...whereabouts, params, snapshotDigest },
      shifts,
      log: (output) => void (log = Buffer.concat([log, Buffer.from(output)]).subarray(-LOG_BYTES)),
    });
    return { ...played, log: log.toString(), durationMs: Math.round(performance.now() - started) };
  }

  private shiftsBetween(recordedId: string, version: Version): Promise<Record<string, Shifts>> {
    if (recordedId === version.id) return Promise.resolve({});
    const key = `${recordedId} ${version.id}`;
    const shifts = this.shifts.get(key) ?? this.compare(recordedId, version);
    this.shifts.set(key, shifts);
    return shifts;
  }

  private async compare(recordedId: string, version: Version): Promise<Record<string, Shifts>> {
    return this.shiftsFrom(await this.versions.getById(recordedId), await this.scriptsOf(version));
  }

  /** To other code, whose `scripts` are as `scriptsOf` gives them. */
  async shiftsFrom(recorded: Version, scripts: Record<string, string>): Promise<Record<string, Shifts>> {
    const shiftsOf = recorded.runtime === Runtime.NODE ? shiftsOfPositions : shiftsOfLines;
    const shifts: Record<string, Shifts> = {};
    for (const [path, before] of Object.entries(await this.scriptsOf(recorded))) {
      const after = scripts[path] ?? before;
      if (after !== before) shifts[`${GUEST.code}/${path}`] = shiftsOf(before, after);
    }
    return shifts;
  }

  /** Python names a place by the lines of its files, and Node by positions in the compiled script. */
  private async scriptsOf(version: Version): Promise<Record<string, string>> {
    if (version.runtime === Runtime.NODE) {
      const script = await this.images.scriptOf(version);
      return script ? { [script.entry]: script.text } : {};
    }
    const sources = [...(await this.lifecycle.filesOf(version.id))].filter(([path]) => path.endsWith('.py'));
    return Object.fromEntries(sources.map(([path, content]) => [path, content.toString()]));
  }
}
