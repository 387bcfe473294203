import type { Server, Socket } from 'node:net';

/** The server's hold on one sandbox, cold or warm, whose launcher is waiting for a launch. */
export interface Guest {
  log: Socket;
  channel: Socket;
  listener: Server;
  /** The sandbox's own /proc, as this process reaches it. */
  proc: string;
  /** The exit code, once it has been killed or dismissed, and both streams have been read to their end. */
  ended: Promise<number>;
  kill(): void;
  /** Kills one that has ended well, without waiting for the kernel to take it apart. Its exit code is 0. */
  dismiss(): void;
}

/** A guest may exit without reading its channel. Its exit code tells the story, so errors are dropped. */
export const drained = (...sockets: Socket[]): Promise<unknown> =>
  Promise.all(
    sockets.map(
      (socket) => new Promise((resolve) => socket.on('error', () => undefined).once('close', resolve)),
    ),
  );

export async function discard(guest: Guest): Promise<void> {
  guest.listener.close();
  guest.kill();
  guest.log.resume();
  guest.channel.resume();
  await guest.ended;
}
