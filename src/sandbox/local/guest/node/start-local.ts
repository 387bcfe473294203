// The script that starts a working copy, in its author's own Node. Its argument is the inspector's port, if one is wanted.
import { builtin, sayReady } from '../../../guest/node/channel.js';
import { runLaunch } from '../../../guest/node/launcher.js';

const [, , port] = process.argv;
if (port !== undefined) {
  // With a flag, each process that the agent forks would wait for a debugger too.
  const inspector = builtin('node:inspector');
  inspector.open(Number(port), '127.0.0.1');
  if (!inspector.url()) process.exit(1);
  inspector.waitForDebugger();
}
sayReady();
await runLaunch();
