import type { Server, Socket } from 'node:net';
import type { BubblewrapProcess } from '../bubblewrap/bubblewrap-process.js';
import { closed, discard, type Guest } from '../guest.js';

type Sockets = [listener: Server, log: Socket, channel: Socket, control: Socket];

const KILLED = 137;

/** The server's end of a process that forks sandboxes. They end when it does. */
export class Template {
  private readonly waiting: ((guest: Guest | null) => void)[] = [];
  private arrived: (Server | Socket)[] = [];
  private alive = true;

  constructor(
    private readonly process: BubblewrapProcess,
    /** Its own /proc, which shows its sandboxes' processes too. */
    readonly proc: string,
  ) {
    process.channel.resume();
    process.child.on('message', (pid: number, socket?: Server | Socket) => this.receive(pid, socket));
    // A template may die halfway through handing a sandbox over.
    process.child.once('disconnect', () => (this.arrived[0] as Server | undefined)?.close());
    void process.ended.then(() => {
      this.alive = false;
      for (const answer of this.waiting.splice(0)) answer(null);
    });
  }

  /** A sandbox that has loaded its packages, and waits for its launch. Throws if there is none in time. */
  async fork(timeoutMs: number): Promise<Guest> {
    let giveUp!: () => void;
    const late = new Promise<null>((resolve) => (giveUp = () => resolve(null)));
    const deadline = setTimeout(giveUp, timeoutMs);
    const forked = this.request();
    const guest = await Promise.race([forked.then((each) => each && whenReady(each)), late]);
    clearTimeout(deadline);
    if (guest) return guest;
    void forked.then((each) => each && discard(each));
    throw new Error(this.process.errors.trim().split('\n').at(-1) || 'A sandbox did not get ready.');
  }

  stop(): Promise<void> {
    return this.process.stop();
  }

  private async request(): Promise<Guest | null> {
    if (!this.alive) return null;
    this.process.channel.write('.');
    return new Promise((resolve) => this.waiting.push(resolve));
  }

  /** A sandbox's sockets come one by one. A message with none means that a fork failed. */
  private receive(pid: number, socket?: Server | Socket): void {
    if (socket && this.arrived.push(socket) < 4) return;
    const guest = socket ? guestOf(this.arrived as Sockets, `${this.proc}/${pid}/root/proc`) : null;
    this.arrived = [];
    const answer = this.waiting.shift();
    if (answer) answer(guest);
    else if (guest) void discard(guest);
  }
}

/** The sandbox's supervisor ends it when anything is sent to `control`, and answers there with the exit code. */
function guestOf([listener, log, channel, control]: Sockets, proc: string): Guest {
  const exited = new Promise<number>((resolve) => {
    control.once('data', (code: Buffer) => resolve(code[0] ?? KILLED));
    void closed(control).then(() => resolve(KILLED));
  });
  const ended = Promise.all([exited, closed(log), closed(channel)]).then(([code]) => code);
  return { listener, log, channel, proc, ended, kill: () => void (control.writable && control.write('.')) };
}

/** A package that calls the gateway as it loads has to do so in a run, so such a guest never counts as ready. */
function whenReady(guest: Guest): Promise<Guest | null> {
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
