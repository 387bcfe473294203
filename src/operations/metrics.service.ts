import { Injectable } from '@nestjs/common';
import { MinLength } from 'class-validator';
import { collectDefaultMetrics, Gauge, Registry } from 'prom-client';
import { adminCaller, ApiKeysService, authorizeAdmin } from '../access/index.js';
import { Metrics, sha256, TextSetting } from '../platform/index.js';
import { FleetService } from './fleet.service.js';

export class MetricsSettings {
  /** A token that reads `/metrics` and nothing else, so that the scraper needs no admin key. */
  @TextSetting('PAWL_METRICS_TOKEN')
  @MinLength(8, { message: 'PAWL_METRICS_TOKEN needs 8 characters or more. Try: openssl rand -hex 32' })
  token?: string;
}

const LANE_GAUGES = {
  slots: 'Slots of all live workers.',
  busy: 'Slots that hold a job.',
  waiting: 'Jobs that are due, and wait for a slot or for their turn.',
};

// Watching the process costs a timer that cannot be stopped, so it begins at the first scrape, and only once.
let processMetrics: Registry | undefined;

@Injectable()
export class MetricsService {
  constructor(
    private readonly settings: MetricsSettings,
    private readonly keys: ApiKeysService,
    private readonly metrics: Metrics,
    private readonly fleet: FleetService,
  ) {}

  /** In Prometheus's text format. `key` is the metrics token or the admin key. */
  async scrape(key: string | undefined): Promise<string> {
    const { token } = this.settings;
    if (!token || sha256(key ?? '') !== sha256(token)) authorizeAdmin(await this.keys.authenticate(key));
    if (!processMetrics) collectDefaultMetrics({ register: (processMetrics = new Registry()) });
    return Registry.merge([this.metrics.registry, await this.lanes(), processMetrics]).metrics();
  }

  /** Empty while the database is down, when the other metrics matter most. */
  private async lanes(): Promise<Registry> {
    const registry = new Registry();
    const lanes = await this.fleet.queues(adminCaller('metrics')).catch(() => []);
    for (const [field, help] of Object.entries(LANE_GAUGES) as [keyof typeof LANE_GAUGES, string][]) {
      const gauge = new Gauge({
        name: `pawl_lane_${field}`,
        help,
        labelNames: ['lane'],
        registers: [registry],
      });
      for (const lane of lanes) gauge.set({ lane: lane.name }, lane[field]);
    }
    return registry;
  }
}
