import { Injectable, type OnModuleInit } from '@nestjs/common';
import type { Interlude } from '../gateway/index.js';
import { Database, Signals } from '../platform/database/index.js';
import { Headroom, Reserves } from '../platform/index.js';
import {
  hasTurn,
  lendTurn,
  Queue,
  returnTurn,
  Topic,
  turnSignal,
  type Lane,
  type Share,
  type WithoutSlot,
} from '../platform/queue/index.js';
import { RUN_LANE, runLane, RunSettings } from '../runs/index.js';

const TurnWanted = new Topic<Share & { lentJobId: string }>('turn.wanted');

/**
 * Lets a run keep its sandbox through a short wait, with no slot and no turn. Its children can then run under any
 * concurrency limit, and none of them costs it a replay. It gets a turn back by standing in line like a resumed run.
 */
@Injectable()
export class Interludes implements OnModuleInit {
  private readonly open = new Set<AbortController>();
  private readonly lane: Lane;

  constructor(
    private readonly database: Database,
    private readonly queue: Queue,
    private readonly signals: Signals,
    private readonly headroom: Headroom,
    settings: RunSettings,
  ) {
    this.lane = runLane(settings);
  }

  onModuleInit(): void {
    this.queue.subscribe(TurnWanted, {
      task: 'return-turn',
      lane: this.lane,
      share: ({ tenant, owner }) => ({ tenant, owner, standing: 'resumed' }),
      handle: ({ lentJobId }, _, jobId) => returnTurn(this.database, jobId, lentJobId),
    });
  }

  /** Null when this worker keeps as many idle sandboxes as it has slots, or has no memory to spare for one. */
  begin(jobId: string, share: Share, withoutSlot: WithoutSlot): Interlude | null {
    if (this.open.size >= this.lane.slots || this.headroom.freeReserves < Reserves.ample) return null;
    const dropping = new AbortController();
    this.open.add(dropping);
    const drop = (): void => {
      this.open.delete(dropping);
      dropping.abort();
    };
    let end = (): void => undefined;
    const wanted = new Promise<void>((resolve) => (end = resolve));
    const over = withoutSlot(this.standAside(jobId, share, wanted, dropping.signal)).finally(drop);
    // A failure is for whoever ends it to hear.
    over.catch(() => undefined);
    return { end: () => (end(), over), drop };
  }

  private async standAside(
    jobId: string,
    share: Share,
    wanted: Promise<void>,
    signal: AbortSignal,
  ): Promise<void> {
    await this.database.transaction((tx) => lendTurn(tx, jobId, { lane: RUN_LANE, ...share }));
    await wanted;
    await this.queue.publish(this.database, TurnWanted, { ...share, lentJobId: jobId });
    await this.signals.until(turnSignal(jobId), () => hasTurn(this.database, jobId), signal);
  }
}
