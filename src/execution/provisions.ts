import { Injectable } from '@nestjs/common';
import { MAX_LINGER_MS } from '../gateway/index.js';
import { MIB, type JsonObject } from '../platform/index.js';
import type { Hydrated } from '../projects/index.js';
import { RunFiles, RunSettings, type ClaimedRun } from '../runs/index.js';
import type { Launch, Resources } from '../sandbox/index.js';
import { RunAllowance } from '../snapshots/index.js';
import { FILES_FOLDER } from '../versions/index.js';

/** Runs with equal resources share warm sandboxes, so the room for files grows in steps, and small ones need none. */
const ROOM_STEP_MIB = 256;
const SMALL_SHARE_OF_SCRATCH = 1 / 16;

export interface Provision {
  resources: Resources;
  launch: Pick<Launch, 'params' | 'run' | 'files' | 'timeoutMs' | 'maxOutputBytes'>;
}

/** Works out what a run's sandbox is given. It is the same in every attempt. */
@Injectable()
export class Provisions {
  constructor(
    private readonly settings: RunSettings,
    private readonly allowance: RunAllowance,
    private readonly files: RunFiles,
  ) {}

  async for(run: ClaimedRun, agent: string): Promise<(snapshot: Hydrated | null) => Provision> {
    const { id, version, environment, session, workflow } = run;
    const params: JsonObject = { ...run.params };
    const files: Record<string, string> = {};
    let bytes = 0;
    for (const file of await this.files.amongParams(run)) {
      if (!(file.id in files)) bytes += file.bytes;
      params[file.param ?? ''] = files[file.id] = `${FILES_FOLDER}/${file.id}/${file.name}`;
    }
    return (snapshot) => ({
      resources: this.resourcesOf(snapshot, agent, bytes / MIB),
      launch: {
        params,
        run: { id, agent, version: version?.number ?? null, environment, session },
        ...(Object.keys(files).length > 0 && { files }),
        // The attempt keeps the time. A resumed run may take the limit to replay, and then what is left of it.
        // Its short waits come on top of that.
        timeoutMs: Math.min(
          2 * this.allowance.timeOf(snapshot?.graph, { agent, workflow }).seconds * 1000 + 2 * MAX_LINGER_MS,
          2 ** 31 - 1,
        ),
        maxOutputBytes: this.settings.maxOutputMib * MIB,
      },
    });
  }

  /** `/tmp` is held in memory, so the files among the params are added to both. */
  private resourcesOf(snapshot: Hydrated | null, agent: string, filesMib: number): Resources {
    const { processes, scratchMib } = this.settings;
    const memory = this.allowance.memoryOf(snapshot?.graph, agent);
    const roomMib =
      filesMib <= scratchMib * SMALL_SHARE_OF_SCRATCH
        ? 0
        : Math.ceil(filesMib / ROOM_STEP_MIB) * ROOM_STEP_MIB;
    return {
      processes,
      memoryMib: memory.mib + roomMib,
      scratchMib: Math.max(scratchMib, memory.isRaised ? Math.floor(memory.mib / 2) : 0) + roomMib,
    };
  }
}
