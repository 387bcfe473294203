import type { Server, Socket } from 'node:net';

/** The server's hold on one sandbox, cold or warm, whose launcher is waiting for a launch. */
export interface Guest {
  log: Socket;
  channel: Socket;
  listener: Server;
  /** The sandbox's own /proc, as this process reaches it. */
  proc: string;
  /** Once both streams have been read to their end. */
  silent: Promise<unknown>;
  /** The exit code, once it is silent and everything in it has been killed. */
  ended: Promise<number>;
  kill(): void;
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
