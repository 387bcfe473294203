import { setTimeout as delay } from 'node:timers/promises';
import {
  Inject,
  Injectable,
  Logger,
  type OnApplicationBootstrap,
  type OnModuleDestroy,
} from '@nestjs/common';
import { adminCaller } from '../access/index.js';
import { messageOf, PLATFORM_OPTIONS, type PlatformOptions } from '../platform/index.js';
import { RetentionService } from './retention/retention.service.js';
import { RetentionSettings } from './retention/retention.settings.js';
import { RollupsService } from './stats/rollups.service.js';

const FOLD_SECONDS = 5;
const HOUR_SECONDS = 3600;
/** So that a server which is restarted often still gets to its chores. */
const FIRST_WAIT_SECONDS = 600;

/** The chores that every worker repeats. Each is safe to run in several processes at once. */
@Injectable()
export class Housekeeping implements OnApplicationBootstrap, OnModuleDestroy {
  private readonly logger = new Logger(Housekeeping.name);
  private readonly stopping = new AbortController();
  private readonly loops: Promise<void>[] = [];

  constructor(
    @Inject(PLATFORM_OPTIONS) private readonly options: PlatformOptions,
    private readonly settings: RetentionSettings,
    private readonly rollups: RollupsService,
    private readonly retention: RetentionService,
  ) {}

  onApplicationBootstrap(): void {
    if (!this.options.worker) return;
    const { signal } = this.stopping;
    const { intervalSeconds } = this.settings;
    this.loops.push(
      this.repeat(FOLD_SECONDS, () => this.rollups.fold(signal)),
      this.repeat(HOUR_SECONDS, () => this.rollups.dropOldPeriods()),
    );
    if (intervalSeconds > 0)
      this.loops.push(
        this.repeat(intervalSeconds, () => this.retention.collect(adminCaller('pawl'), {}, signal)),
      );
  }

  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await Promise.all(this.loops);
  }

  private async repeat(seconds: number, chore: () => Promise<unknown>): Promise<void> {
    const { signal } = this.stopping;
    for (let wait = Math.min(seconds, FIRST_WAIT_SECONDS); !signal.aborted; wait = seconds) {
      try {
        await delay(wait * 1000, undefined, { signal });
        await chore();
      } catch (error) {
        if (!signal.aborted) this.logger.warn(`A chore failed, and will be tried again: ${messageOf(error)}`);
      }
    }
  }
}
