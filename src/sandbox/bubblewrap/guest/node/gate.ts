// Holds back whatever is imported after it until the launch has come.
import { awaitLaunch, sayReady } from '../../../guest/node/channel.js';
import { beginReplay } from '../../../guest/node/replay.js';

sayReady();
const { args, tape, files } = awaitLaunch();
process.argv.push(...args);
if (tape) beginReplay(tape);
// The modules after this one would not wait for an `await`. An error leaves them ready, and not yet run.
if (files) throw new Error('The files come first.');
