import { setTimeout as delay } from 'node:timers/promises';
import { until } from '../test/support/until.js';
import type { Cluster } from './cluster.js';
import { FAULTS } from './faults.js';
import type { History, Silence, StoredRun } from './history.js';
import type { PawlProcess } from './pawl-process.js';
import type { Random } from './random.js';
import { Users } from './users.js';
import {
  failedBuilds,
  interruptions,
  processRunning,
  remains,
  storedMoves,
  storedRuns,
  unfinishedWork,
  WITNESS,
} from './witness.js';

const CLIENTS = 12;
/** One run in so many uses every member of the SDK. */
const RUNS_PER_ERRAND = 12;
const CHARGE_PATIENCE_MS = 10_000;
const ANSWER_AFTER_MS = 1000;
const SETTLE_MS = 180_000;

export interface Size {
  faults: string[];
  /** How often each kind of fault strikes. */
  laps: number;
  runsPerFault: number;
}

/** Puts the cluster under load, breaks it again and again, lets it settle, and collects the history. */
export class Storm {
  private readonly users: Users;
  private readonly silences: Silence[] = [];
  private runs = 0;

  constructor(
    private readonly cluster: Cluster,
    private readonly random: Random,
    private readonly signal: AbortSignal,
  ) {
    this.users = new Users(cluster, random.fork('users'));
  }

  async rage({ faults: kinds, laps, runsPerFault }: Size): Promise<History> {
    await this.cluster.sql(WITNESS);
    await this.users.setUp();
    const [calm, settled] = [new AbortController(), new AbortController()];
    const changing = this.users.changeThings(AbortSignal.any([this.signal, calm.signal]));
    const deciding = this.users.decide(AbortSignal.any([this.signal, settled.signal]));

    const faults = Array.from({ length: laps }, () => this.random.shuffled(kinds)).flat();
    for (const [round, fault] of faults.entries()) {
      console.error(`${round + 1}/${faults.length} ${fault}`);
      await this.round(fault, runsPerFault);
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

  /** For each run that was taken from a killed or frozen worker: how long after the fault. */
  async takeoverSeconds(): Promise<number[]> {
    return (await interruptions(this.cluster)).flatMap(({ process, from, to }) => {
      const silence = this.silences.find(
        (each) => each.process === process && from < each.from && each.from < to,
      );
      return silence ? [(to - silence.from) / 1000] : [];
    });
  }

  /** The fault strikes while the round's runs are under way. */
  private async round(fault: string, runs: number): Promise<void> {
    const { acknowledged } = this.users.observed;
    const strikeAt = acknowledged.length + CLIENTS / 2 + this.random.below(Math.floor(runs / 4));
    await Promise.all([
      this.load(runs),
      until(() => acknowledged.length >= strikeAt).then(() => this.strike(fault)),
    ]);
  }

  private load(runs: number): Promise<unknown> {
    const numbers = Array.from({ length: runs }, () => this.runs++);
    const client = async (): Promise<void> => {
      while (numbers.length > 0) {
        const number = numbers.shift()!;
        if (number % RUNS_PER_ERRAND === 0) await this.users.sendErrand(`errand-${number}`, this.signal);
        else await this.users.dispatch(`run-${number}`, this.signal);
      }
    };
    return Promise.all(Array.from({ length: CLIENTS }, client));
  }

  /** The tool server holds back its answers to side effects until the fault is a moment old. */
  private async strike(fault: string): Promise<void> {
    const { cluster, users, random, signal, silence } = this;
    let release!: () => void;
    const charge = users.shop.holdCharges(new Promise((resolve) => (release = resolve)));
    const name = await processRunning(cluster, await Promise.race([charge, delay(CHARGE_PATIENCE_MS, '')]));
    const worker =
      cluster.workers.find((each) => each.name === name) ?? random.fork(fault).pick(cluster.workers);
    const load = (): Promise<unknown> => this.load(CLIENTS);
    await Promise.all([
      delay(ANSWER_AFTER_MS).then(release),
      FAULTS[fault]?.({ cluster, users, random, signal, worker, silence, load }),
    ]);
  }

  private readonly silence = async ({ name }: PawlProcess, work: () => Promise<void>): Promise<void> => {
    const from = Date.now();
    await work();
    this.silences.push({ process: name, from, to: Date.now() });
  };

  private async collect(): Promise<History> {
    const { cluster } = this;
    const runs: StoredRun[] = [];
    for (const run of await storedRuns(cluster))
      runs.push({ ...run, ...(await cluster.client(this.random).run(run.id, 'journalFault')) });
    const memories = await this.users.errands.collect();
    const unfinished = await unfinishedWork(cluster);
    await Promise.all(cluster.processes.map((each) => each.stop('SIGTERM')));
    await until(() => remains(cluster).length === 0, 5000).catch(() => undefined);
    return {
      ...this.users.observed,
      runs,
      errands: this.users.errands.all,
      memories,
      moves: await storedMoves(cluster),
      silences: this.silences,
      failedBuilds: await failedBuilds(cluster),
      leftovers: [...unfinished, ...remains(cluster)],
      crashes: cluster.processes.flatMap(({ name, crashes }) => (crashes ? `${name}, ${crashes} times` : [])),
    };
  }
}
