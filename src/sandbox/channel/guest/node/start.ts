// The script that a relay starts.
import { sayReady } from '../../../guest/node/channel.js';
import { copyCode } from '../../../guest/node/folder.js';
import { runLaunch } from '../../../guest/node/launcher.js';

process.umask(0o022);
if (process.argv.includes('--copy')) copyCode('/run/code');
sayReady();
await runLaunch();
