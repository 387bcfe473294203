import { Injectable, type OnModuleInit } from '@nestjs/common';
import { adminCaller } from '../access/index.js';
import { Queue } from '../platform/queue/index.js';
import { RetentionService } from './retention/retention.service.js';
import { RetentionSettings } from './retention/retention.settings.js';
import { RollupsService } from './stats/rollups.service.js';

const FOLD_SECONDS = 5;
const HOUR_SECONDS = 3600;

/** The chores that an installation repeats. */
@Injectable()
export class Housekeeping implements OnModuleInit {
  constructor(
    private readonly queue: Queue,
    private readonly settings: RetentionSettings,
    private readonly rollups: RollupsService,
    private readonly retention: RetentionService,
  ) {}

  onModuleInit(): void {
    const { queue, rollups, retention } = this;
    const { intervalSeconds } = this.settings;
    queue.every(FOLD_SECONDS, 'fold-rollups', (signal) => rollups.fold(signal));
    queue.every(HOUR_SECONDS, 'drop-old-rollups', () => rollups.dropOldPeriods());
    if (intervalSeconds > 0)
      queue.every(intervalSeconds, 'collect', (signal) => retention.collect(adminCaller('pawl'), {}, signal));
  }
}
