// Holds back whatever is imported after it until the launch has come.
import { awaitLaunch, sayReady } from './channel.js';
import { beginReplay } from './replay.js';

sayReady();
const { args, tape } = awaitLaunch();
process.argv.push(...args);
if (tape) beginReplay(tape);
