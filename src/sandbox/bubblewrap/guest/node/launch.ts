// A cold sandbox's first script: greets the server, waits for a launch, and runs its entrypoint.
import type { Socket } from 'node:dgram';
import type { Server } from 'node:net';
import type { Address } from '../../../channel/addresses.js';
import { builtin } from '../../../guest/node/channel.js';
import { copyCode } from '../../../guest/node/folder.js';
import { runLaunch } from '../../../guest/node/launcher.js';

function open([protocol, host, port]: Address): Promise<Server | Socket> {
  return new Promise((resolve) => {
    const listener: Server | Socket =
      protocol === 'tcp'
        ? builtin('node:net').createServer().listen({ host, port, exclusive: true })
        : builtin('node:dgram').createSocket('udp4').bind({ address: host, port, exclusive: true });
    // Should the worker be gone already, nothing may keep this process alive.
    listener.once('listening', () => resolve(listener.unref()));
  });
}

/** Opens ports on the sandbox's own loopback, and passes them out. */
async function handOverListeners(addresses: Address[]): Promise<void> {
  const listeners = await Promise.all(addresses.map(open));
  for (const listener of listeners) process.send?.(0, listener);
  await new Promise((resolve) => process.once('disconnect', resolve));
  for (const listener of listeners) listener.close();
  process.send = undefined;
}

process.umask(0o022);
copyCode('/run/code');
await handOverListeners(JSON.parse(process.argv[2]!) as Address[]);
await runLaunch();
