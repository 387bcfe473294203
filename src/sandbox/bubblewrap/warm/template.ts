import { Socket } from 'node:net';
import { hasCode } from '../../../platform/index.js';
import { discard, LOST } from '../../guest.js';
import type { BubblewrapProcess } from '../bubblewrap-process.js';
import { Listeners, type Listener } from '../listeners.js';
import { drained, type LocalGuest } from '../local-guest.js';
import type { Conduct } from './conduct.js';

type Streams = [log: Socket, channel: Socket];
/** A sandbox's id comes with each of its sockets, and alone when none could be made. */
type News = number | [id: number, exitCode: number];

const NEW_SANDBOX = 0;
/** Freeing a guest's memory would take the processor from storing its result. Until then it lies stopped. */
const DISMISSAL_MS = 5;

export class Misconduct extends Error {
  constructor(misdeed: string) {
    super(`Its template was stopped, because a package ${misdeed}.`);
  }
}

/** The server's end of the processes that make warm sandboxes. Those end when it does. */
export class Template {
  private readonly waiting: ((guest: LocalGuest | null) => void)[] = [];
  private readonly living = new Map<number, (exitCode: number) => void>();
  private arriving?: { listener: Listeners; streams: Socket[] };
  private alive = true;

  constructor(
    private readonly process: BubblewrapProcess,
    /** Its own /proc, which shows its sandboxes' processes too. */
    readonly proc: string,
    private readonly listenersEach: number,
    private readonly conduct?: Conduct,
  ) {
    process.channel.resume();
    process.child.on('message', (news: News, socket?: Listener | Socket) =>
      Array.isArray(news) ? this.noteExit(...news) : this.receive(news, socket),
    );
    // A template may die halfway through handing a sandbox over.
    process.child.once('disconnect', () => this.arriving?.listener.close());
    void process.ended.then(() => {
      this.alive = false;
      for (const answer of this.waiting.splice(0)) answer(null);
      for (const id of this.living.keys()) this.noteExit(id, LOST);
    });
  }

  /** A sandbox that has loaded its packages, and waits for its launch. Throws if there is none in time. */
  async fork(timeoutMs: number): Promise<LocalGuest> {
    let giveUp!: () => void;
    const late = new Promise<null>((resolve) => (giveUp = () => resolve(null)));
    const deadline = setTimeout(giveUp, timeoutMs);
    const forked = this.request();
    const guest = await Promise.race([forked.then((each) => each && whenReady(each)), late]);
    clearTimeout(deadline);
    const misdeed = guest && unlessGone(() => this.conduct?.ofNewSandbox(guest.proc));
    if (guest && !misdeed) return guest;
    void forked.then((each) => each && discard(each));
    if (misdeed) throw new Misconduct(misdeed);
    throw new Error(this.process.errors.trim().split('\n').at(-1) || 'A sandbox did not get ready.');
  }

  /** Throws if it has gone past a run's limits, or one of these sandboxes has. */
  inspect(waiting: LocalGuest[]): void {
    const misdeed = this.alive && unlessGone(() => this.conduct?.ofWaiting(waiting.map(({ proc }) => proc)));
    if (misdeed) throw new Misconduct(misdeed);
  }

  stop(): Promise<void> {
    return this.process.stop();
  }

  private async request(): Promise<LocalGuest | null> {
    if (!this.alive) return null;
    this.order(NEW_SANDBOX);
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** Any other id is that of a sandbox to kill. */
  private order(id: number): void {
    this.process.channel.write(new Uint8Array(Uint32Array.of(id).buffer));
  }

  private receive(id: number, socket?: Listener | Socket): void {
    const { listener, streams } = (this.arriving ??= {
      listener: new Listeners(this.listenersEach),
      streams: [],
    });
    if (socket instanceof Socket) streams.push(socket);
    else if (socket) listener.add(socket);
    else listener.close();
    if (socket && !(listener.isComplete && streams.length === 2)) return;
    const guest = socket ? this.guestOf(id, listener, streams as Streams) : null;
    this.arriving = undefined;
    const answer = this.waiting.shift();
    if (answer) answer(guest);
    else if (guest) void discard(guest);
  }

  private guestOf(id: number, listener: Listeners, [log, channel]: Streams): LocalGuest {
    const exited = new Promise<number>((resolve) => this.living.set(id, resolve));
    if (!this.alive) this.noteExit(id, LOST);
    return {
      listener,
      log,
      channel,
      proc: `${this.proc}/${id}/root/proc`,
      ended: drained(log, channel).then(() => exited),
      kill: () => void (this.living.has(id) && this.order(id)),
      dismiss: () => {
        this.noteExit(id, 0);
        setTimeout(() => this.order(id), DISMISSAL_MS).unref();
      },
    };
  }

  private noteExit(id: number, exitCode: number): void {
    this.living.get(id)?.(exitCode);
    this.living.delete(id);
  }
}

/** A process that has ended is noticed by its streams. */
function unlessGone<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (!hasCode(error, 'ENOENT', 'ESRCH')) throw error;
    return undefined;
  }
}

/** A package that calls the gateway as it loads has to do so in a run, so such a guest never counts as ready. */
function whenReady(guest: LocalGuest): Promise<LocalGuest | null> {
  return new Promise((resolve) => {
    const refuse = (socket: Socket): void => {
      socket.destroy();
      resolve(null);
    };
    guest.listener.on('connection', refuse);
    guest.channel.once('close', () => resolve(null));
    guest.channel.once('data', (said: Buffer) => {
      guest.channel.pause();
      guest.listener.off('connection', refuse);
      // Anything but an empty line is the report of a package that failed to load.
      resolve(said.toString() === '\n' ? guest : null);
    });
  });
}
