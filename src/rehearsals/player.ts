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
export type Terms = Pick<Part, 'snapshot' | 'hurries' | 'purse' | 'signal'> & {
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

  /** Python names a place by the lines of its files, and Node by positions in the compiled script. */
  private async compare(recordedId: string, version: Version): Promise<Record<string, Shifts>> {
    if (version.runtime === Runtime.NODE) {
      const recorded = await this.versions.getById(recordedId);
      const [before, after] = await Promise.all(
        [recorded, version].map((each) => this.images.scriptOf(each)),
      );
      return before && after
        ? { [`${GUEST.code}/${after.entry}`]: shiftsOfPositions(before.text, after.text) }
        : {};
    }
    const [before, after] = await Promise.all([
      this.lifecycle.filesOf(recordedId),
      this.lifecycle.filesOf(version.id),
    ]);
    const shifts: Record<string, Shifts> = {};
    for (const [path, content] of after) {
      const earlier = before.get(path);
      if (path.endsWith('.py') && earlier && !earlier.equals(content))
        shifts[`${GUEST.code}/${path}`] = shiftsOfLines(earlier.toString(), content.toString());
    }
    return shifts;
  }
}
