// A Python package's code runs in a template, and could undo whatever the template did to limit it. So these look from
// outside, through a sandbox's /proc. Each returns what it found wrong.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { MIB } from '../../../platform/index.js';
import { processorMsOf } from '../../channel/resting.js';
import type { Resources } from '../../sandbox.js';

/** After bubblewrap's own process and the keeper. */
const TEMPLATE = 3;
const GUEST = 2;
/** The keeper, the template, and the two processes of a sandbox. */
const AT_FIRST_FORK = 4;
const GRACE_SECONDS = 2;
const SECONDS_PER_FORK = 0.1;

const read = (path: string): string => readFileSync(path, 'latin1');
/** But for process 1, which only waits. */
const countProcesses = (proc: string): number => readdirSync(proc).filter((name) => Number(name) > 1).length;
const field = (text: string, name: string): number =>
  Number(new RegExp(`^${name}:?\\s+(\\w+)`, 'm').exec(text)?.[1]);
const secondsUsed = (process: string): number => (processorMsOf(process) ?? 0) / 1000;

/** Holds a template, and the sandboxes that wait beside it, to the limits of a run. */
export class Conduct {
  private forks = 0;
  private loaded?: { seconds: number; mounts: string };

  constructor(
    private readonly proc: string,
    private readonly resources: Resources,
  ) {}

  /** For each sandbox as it gets ready. */
  ofNewSandbox(sandbox: string): string | null {
    this.forks++;
    const limits = read(`${sandbox}/${GUEST}/limits`);
    const isConfined =
      countProcesses(sandbox) === 1 &&
      field(read(`${sandbox}/${GUEST}/status`), 'CapPrm') === 0 &&
      field(limits, 'Max processes\\s+\\w+') <= this.resources.processes;
    if (!isConfined) return 'kept a sandbox from its limits';
    return this.loaded ? null : this.ofLoaded(sandbox);
  }

  /** For every second or so. */
  ofWaiting(sandboxes: string[]): string | null {
    if (!this.loaded) return null;
    const template = `${this.proc}/${TEMPLATE}`;
    const processes = [template, ...sandboxes.map((sandbox) => `${sandbox}/${GUEST}`)];
    const bytesOf = (status: string): number => (field(status, 'RssAnon') + field(status, 'RssShmem')) * 1024;
    if (processes.some((each) => bytesOf(read(`${each}/status`)) > this.resources.memoryMib * MIB))
      return 'took more memory than a run may';
    if (read(`${template}/mountinfo`) !== this.loaded.mounts) return 'mounted a folder';
    const allowed = (each: string): number =>
      GRACE_SECONDS + (each === template ? (this.loaded?.seconds ?? 0) + this.forks * SECONDS_PER_FORK : 0);
    if (processes.some((each) => secondsUsed(each) > allowed(each)))
      return 'kept the processor busy between runs';
    return sandboxes.some((sandbox) => countProcesses(sandbox) > 1) ? 'started a process between runs' : null;
  }

  /**
   * From its first fork on, the kernel puts whatever the template starts into a sandbox, which takes it along at its
   * end, and refuses it threads. So it is enough to look once for processes that it started before.
   */
  private ofLoaded(firstSandbox: string): string | null {
    const template = `${this.proc}/${TEMPLATE}`;
    const isAlone =
      readlinkSync(`${template}/ns/pid_for_children`) === readlinkSync(`${firstSandbox}/${GUEST}/ns/pid`) &&
      field(read(`${template}/status`), 'Threads') === 1 &&
      countProcesses(this.proc) === AT_FIRST_FORK;
    this.loaded = { seconds: secondsUsed(template), mounts: read(`${template}/mountinfo`) };
    return isAlone ? null : 'left a process or a thread running';
  }
}
