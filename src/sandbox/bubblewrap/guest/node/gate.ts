// Holds back whatever is imported after it until the launch has come.
import { awaitLaunch, sayReady } from '../../../guest/node/channel.js';
import { beginReplay } from '../../../guest/node/replay.js';

sayReady();
const { args, tape } = awaitLaunch();
process.argv.push(...args);
if (tape) beginReplay(tape);
