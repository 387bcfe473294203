import { Injectable } from '@nestjs/common';
import { Builder } from '../builds/index.js';
import { PackageSettings, SILENT_JOB } from '../packages/index.js';
import {
  atStage,
  DeployStage,
  LifecycleService,
  VersionImages,
  type Decider,
  type Moved,
  type Version,
} from '../versions/index.js';
import { withinTimeLimit } from './time-limit.js';

/** Brings back a version whose image retention has collected. */
@Injectable()
export class Rebuilds {
  constructor(
    private readonly settings: PackageSettings,
    private readonly lifecycle: LifecycleService,
    private readonly images: VersionImages,
    private readonly builder: Builder,
  ) {}

  /** Builds it from its own files and lock, and only then rolls back. Until then, what was serving still is. */
  async rollBack(version: Version, by: Decider): Promise<Moved> {
    const { id, number, runtime } = version;
    const seconds = this.settings.buildTimeoutSeconds;
    const [files, lock] = await Promise.all([this.lifecycle.filesOf(id), this.lifecycle.lockOf(id)]);
    return this.images.rebuildAndRollBack(version, by, seconds, () =>
      atStage(DeployStage.BUILD, () =>
        withinTimeLimit(seconds, new AbortController(), (signal) =>
          this.builder.build({ id, number, runtime, files, lock }, { ...SILENT_JOB, signal }),
        ),
      ),
    );
  }
}
