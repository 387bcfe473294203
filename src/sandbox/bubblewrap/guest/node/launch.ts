// A cold sandbox's first script: greets the server, waits for a launch, and runs its entrypoint.
import { awaitLaunch, builtin } from '../../../guest/node/channel.js';
import { CODE, setUpProcess } from '../../../guest/node/process.js';
import { beginReplay, patchProcess } from '../../../guest/node/replay.js';

const GATEWAY_PORT = 47100;

/** Opens a port on the sandbox's own loopback, and passes it out. */
async function handOverListener(): Promise<void> {
  const listener = builtin('node:net').createServer();
  await new Promise<void>((resolve) => listener.listen(GATEWAY_PORT, '127.0.0.1', resolve));
  process.send?.(0, listener);
  await new Promise((resolve) => process.once('disconnect', resolve));
  listener.close();
  process.send = undefined;
}

await handOverListener();
const { entry, args, tape } = awaitLaunch();
setUpProcess(entry, args);
if (tape) {
  patchProcess();
  beginReplay(tape);
}
await import(`${CODE}/${entry}`);
