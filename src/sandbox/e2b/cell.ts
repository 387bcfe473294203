import { posix } from 'node:path';
import { MIB } from '../../platform/index.js';
import { ChannelGuest, StillbornError } from '../channel/channel-guest.js';
import type { RelayPlan } from '../channel/programs.js';
import { GuestRun } from '../guest-run.js';
import { quote } from '../machine/quote.js';
import { SandboxUnavailableError, type Launch, type Outcome, type WorkFolder } from '../sandbox.js';
import { jailScript, type Contents } from './jail.js';
import { at, PLACES } from './layout.js';
import { Link, SILENCE_MS } from './link/link.js';
import type { Machine } from './machine.js';
import type { Toolchain } from './template.js';

/** So that a guest's last words outlast a stream that falls silent just then. */
const GRACE_MS = 2 * SILENCE_MS;
/** Equal folders give equal bytes. */
const PACK = 'tar --create --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --hard-dereference';

/** A machine that has been given its contents. Guests run in it one at a time. */
export class Cell {
  /** Safe to read only while no guest runs. */
  readonly work: WorkFolder = {
    list: (folder) => this.machine.list(inWork(folder)),
    read: (file) => this.machine.get(inWork(file)),
    pack: (folder) => this.pack(folder),
  };

  constructor(
    private readonly machine: Machine,
    private readonly toolchain: Toolchain,
    private readonly contents: Contents,
  ) {}

  /** Resolves once the launcher is waiting, with the function that gives it its launch. */
  async admit(plan: RelayPlan): Promise<(launch: Launch) => Promise<Outcome>> {
    const { machine, toolchain, contents } = this;
    const link = new Link(machine, {
      command: `exec ${quote(toolchain.interpreters.NODE.executable)} ${at(PLACES.keeper)}/keeper.js`,
      variables: {
        PAWL_JAIL: jailScript(toolchain, contents, plan),
        PAWL_MEMORY_BYTES: `${contents.resources.memoryMib * MIB}`,
      },
    });
    const guest = await this.greet(link);
    const run = new GuestRun(guest, contents.resources, {
      isResting: () => guest.isResting(),
      capMemory: async (onExceeded) => async () => {
        if (link.ending?.ranOutOfMemory) onExceeded();
      },
    });
    return async (launch) => {
      const outcome = await run.start(launch).catch((error: unknown) => {
        throw machine.gone.aborted && !launch.signal?.aborted ? machine.gone.reason : error;
      });
      if (contents.hasWork && !outcome.failure) await link.ended;
      return outcome;
    };
  }

  end(): Promise<void> {
    return this.machine.end();
  }

  private async greet(link: Link): Promise<ChannelGuest> {
    try {
      // Whatever a guest leaves ends with its jail, or else with the machine.
      return await ChannelGuest.open({ readable: link, writable: link }, () => undefined, GRACE_MS);
    } catch (error) {
      if (!(error instanceof StillbornError)) throw error;
      const { errors } = await link.ended;
      throw new SandboxUnavailableError(`No guest could start at E2B (${(error.message || errors).trim()}).`);
    }
  }

  private async *pack(folder: string): AsyncGenerator<Buffer> {
    const file = at('packed.tar');
    await this.machine.run(`${PACK} --file=${file} -C ${quote(inWork(folder))} .`);
    yield* this.machine.get(file);
  }
}

const inWork = (path: string): string => posix.join(at(PLACES.work), path);
