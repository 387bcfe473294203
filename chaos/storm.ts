import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../test/support/until.js';
import type { Cluster } from './cluster.js';
import { FAULTS } from './faults.js';
import type { History, StoredRun } from './history.js';
import type { PawlProcess } from './pawl-process.js';
import type { Random } from './random.js';
import { Users } from './users.js';
import {
  pidRunning,
  remains,
  storedMoves,
  storedRuns,
  takeovers,
  unfinishedWork,
  WITNESS,
} from './witness.js';

const CLIENTS = 12;
const CHARGE_PATIENCE_MS = 10_000;
const SETTLE_MS = 180_000;

export interface Size {
  /** How often each kind of fault strikes. */
  laps: number;
  runsPerFault: number;
}

/** Puts the cluster under load, breaks it again and again, lets it settle, and collects the history. */
export class Storm {
  private readonly users: Users;
  private readonly silences: { pid: number; from: number; to: number }[] = [];

  constructor(
    private readonly cluster: Cluster,
    private readonly random: Random,
    private readonly signal: AbortSignal,
  ) {
    this.users = new Users(cluster, random.fork('users'));
  }

  async rage({ laps, runsPerFault }: Size): Promise<History> {
    await this.cluster.sql(WITNESS);
    await this.users.setUp();
    const [calm, settled] = [new AbortController(), new AbortController()];
    const changing = this.users.changeThings(AbortSignal.any([this.signal, calm.signal]));
    const deciding = this.users.decide(AbortSignal.any([this.signal, settled.signal]));

    const faults = Array.from({ length: laps }, () => this.random.shuffled(Object.keys(FAULTS))).flat();
    for (const [round, fault] of faults.entries()) {
      console.error(`${round + 1}/${faults.length} ${fault}`);
      await this.round(
        fault,
        Array.from({ length: runsPerFault }, (_, n) => `run-${round * runsPerFault + n}`),
      );
    }
    calm.abort();
    await changing;
    // What has not ended by then is for the checker to report.
    await until(async () => (await unfinishedWork(this.cluster)).length === 0, SETTLE_MS).catch(
      () => undefined,
    );
    settled.abort();
    await deciding;
    return this.collect();
  }

  /** For each job that was taken from a killed or frozen worker: how long after the fault. */
  async takeoverSeconds(): Promise<number[]> {
    return (await takeovers(this.cluster)).flatMap(({ pid, at }) => {
      const silence = this.silences.find((each) => each.pid === pid && each.from < +at && +at < each.to);
      return silence ? [(+at - silence.from) / 1000] : [];
    });
  }

  /** The fault strikes while the round's runs are under way. */
  private async round(fault: string, keys: string[]): Promise<void> {
    const { acknowledged } = this.users.observed;
    const strikeAt = acknowledged.length + CLIENTS + this.random.below(Math.floor(keys.length / 4));
    const client = async (): Promise<void> => {
      for (let key = keys.shift(); key; key = keys.shift()) await this.users.dispatch(key, this.signal);
    };
    await Promise.all([
      ...Array.from({ length: CLIENTS }, client),
      until(() => acknowledged.length >= strikeAt).then(() => this.strike(fault)),
    ]);
  }

  private async strike(fault: string): Promise<void> {
    const { cluster, random } = this;
    let release!: () => void;
    const charge = this.users.shop.holdNextCharge(new Promise((resolve) => (release = resolve)));
    const key = await Promise.race([charge, delay(CHARGE_PATIENCE_MS, '')]);
    const pid = await pidRunning(cluster, key);
    const worker =
      cluster.workers.find((each) => each.pid === pid) ?? random.fork(fault).pick(cluster.workers);
    const silence = ({ pid }: PawlProcess, ms = Infinity): void =>
      void this.silences.push({ pid, from: Date.now(), to: Date.now() + ms });
    setTimeout(release, 1000);
    await FAULTS[fault]?.({ cluster, random, worker, silence });
  }

  private async collect(): Promise<History> {
    const { cluster } = this;
    const runs: StoredRun[] = [];
    for (const run of await storedRuns(cluster))
      runs.push({ ...run, ...(await cluster.client(this.random).run(run.id, 'journalFault')) });
    const unfinished = await unfinishedWork(cluster);
    await Promise.all(cluster.processes.map((each) => each.stop('SIGTERM')));
    await until(() => remains(cluster).length === 0, 5000).catch(() => undefined);
    return {
      ...this.users.observed,
      runs,
      moves: await storedMoves(cluster),
      leftovers: [...unfinished, ...remains(cluster)],
      crashes: cluster.processes.flatMap(({ name, crashes }) => (crashes ? `${name}, ${crashes} times` : [])),
    };
  }
}
