import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { messageOf, MIB } from '../../platform/index.js';
import { discard } from '../guest.js';
import type { Contents } from '../machine/contents.js';
import { SandboxSettings } from '../sandbox.settings.js';
import { Runsc, type Booted } from './runsc.js';

const MAX_PER_IMAGE = 4;
/** A boot would slow the run that it follows, so it waits for that to end, but for no longer than this. */
const REPLACE_WITHIN_MS = 1000;

interface Spare {
  key: string;
  /** Null if it could not be started. */
  booted: Promise<Booted | null>;
  isReady: boolean;
  bytes: number;
  expiry: NodeJS.Timeout;
}

/**
 * Sandboxes that are started ahead of need. Each run of an image leaves one behind for the next, so there come to be as
 * many as run side by side. A spare has run nothing but Pawl's own launcher, and serves one run.
 */
@Injectable()
export class Spares implements OnModuleDestroy {
  private readonly logger = new Logger(Spares.name);
  /** The oldest is first. */
  private readonly spares = new Set<Spare>();
  private isStopped = false;

  constructor(
    private readonly settings: SandboxSettings,
    private readonly runsc: Runsc,
  ) {}

  get readyCount(): number {
    return [...this.spares].filter(({ isReady }) => isReady).length;
  }

  /** `stamp` changes when a folder that the sandbox mounts is made again. */
  async take(contents: Contents, stamp: string): Promise<Booted> {
    // A resume has variables of its own, which no later run would share.
    if (contents.work || contents.resumes) return this.runsc.boot(contents);
    const key = JSON.stringify([contents, stamp]);
    const [spare] = this.of(key);
    const waiting = spare && (await this.remove(spare));
    const booted = waiting?.guest.isAlive ? waiting : await this.runsc.boot(contents);
    const aMoment = new Promise((resolve) => setTimeout(resolve, REPLACE_WITHIN_MS).unref());
    void Promise.race([booted.guest.ended, aMoment]).then(() =>
      this.add(key, contents, booted.sentry.idleBytes),
    );
    return booted;
  }

  onModuleDestroy(): void {
    this.isStopped = true;
    for (const spare of this.spares) this.drop(spare);
  }

  private of(key: string): Spare[] {
    return [...this.spares].filter((spare) => spare.key === key);
  }

  private add(key: string, contents: Contents, bytes: number): void {
    if (this.isStopped || this.of(key).length >= MAX_PER_IMAGE || !this.makeRoom(key, bytes)) return;
    const spare: Spare = {
      key,
      bytes,
      isReady: false,
      expiry: setTimeout(() => this.drop(spare), this.settings.warmIdleSeconds * 1000).unref(),
      booted: this.runsc.boot(contents).then(
        (booted) => {
          spare.isReady = true;
          return booted;
        },
        (error: unknown) => {
          if (!this.isStopped) this.logger.warn(`No sandbox could be started ahead: ${messageOf(error)}`);
          this.drop(spare);
          return null;
        },
      ),
    };
    this.spares.add(spare);
  }

  /** Other images' spares give way, the oldest first, but only to an image that has none. */
  private makeRoom(key: string, bytes: number): boolean {
    const limit = this.settings.warmMib * MIB;
    const fits = (): boolean => [...this.spares].reduce((sum, spare) => sum + spare.bytes, bytes) <= limit;
    if (bytes <= limit && this.of(key).length === 0)
      for (const spare of this.spares) if (!fits()) this.drop(spare);
    return fits();
  }

  private remove(spare: Spare): Promise<Booted | null> {
    this.spares.delete(spare);
    clearTimeout(spare.expiry);
    return spare.booted;
  }

  private drop(spare: Spare): void {
    if (this.spares.has(spare)) void this.remove(spare).then((booted) => booted && discard(booted.guest));
  }
}
