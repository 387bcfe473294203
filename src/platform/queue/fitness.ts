import { Injectable, Logger, type BeforeApplicationShutdown } from '@nestjs/common';
import { SIDE_PROCESS, trySideProcess } from '../aside/side-process.js';
import { isOutage } from '../database/outage.js';
import { messageOf } from '../errors.js';
import { repeat } from '../repeat.js';
import { SingleFlight } from '../storage/single-flight.js';

const RECHECK_MS = 3000;

/** Something that some jobs need, and that this worker does not have. */
export interface Lack {
  /** A kind and what it is of, such as `sandbox:PYTHON`. */
  need: string;
  cause: string;
}

/** Throws the cause if the installation uses this thing, and this process does not have it. */
export type Probe = (subject: string) => Promise<unknown>;

/** What this worker cannot do. It takes no job that is known to need it, until a probe finds that it is mended. */
@Injectable()
export class Fitness implements BeforeApplicationShutdown {
  private readonly logger = new Logger('Fitness');
  private readonly probes = new Map<string, Probe>([[SIDE_PROCESS, trySideProcess]]);
  private readonly byChoice = new Set<string>();
  private readonly causes = new Map<string, string>();
  private readonly probing = new SingleFlight<void>();
  private stopRechecks?: () => Promise<void>;

  get lacks(): Lack[] {
    return [...this.causes].map(([need, cause]) => ({ need, cause }));
  }

  /** The lacks that somebody should mend. */
  get faults(): Lack[] {
    return this.lacks.filter(({ need }) => !this.byChoice.has(need.split(':')[0]!));
  }

  /** Call it from `onModuleInit`. A worker that lacks something by its operator's choice is still sound. */
  define(kind: string, probe: Probe, { isByChoice = false } = {}): void {
    if (isByChoice) this.byChoice.add(kind);
    this.probes.set(kind, probe);
  }

  /** The first of these needs that is known to be lacking. */
  find(needs: string[]): Lack | null {
    return this.lacks.find(({ need }) => needs.includes(need)) ?? null;
  }

  /** The same, after probing each of them now. */
  async examine(needs: string[]): Promise<Lack | null> {
    await Promise.all(needs.map((need) => this.probing.run(need, () => this.probe(need))));
    return this.find(needs);
  }

  async beforeApplicationShutdown(): Promise<void> {
    await this.stopRechecks?.();
  }

  private async probe(need: string): Promise<void> {
    const [kind = '', subject = ''] = need.split(/:(.*)/s);
    try {
      await this.probes.get(kind)?.(subject);
      if (this.causes.delete(need)) this.logger.log(`This worker no longer lacks ${need}.`);
    } catch (error) {
      if (isOutage(error)) return;
      if (!this.causes.has(need))
        this.logger.warn(`This worker leaves work that needs ${need} to the others. ${messageOf(error)}`);
      this.causes.set(need, messageOf(error));
      this.stopRechecks ??= repeat(
        RECHECK_MS,
        async () => void (await this.examine([...this.causes.keys()])),
      );
    }
  }
}
