// Gives V8's code cache for a new bundle as output, with every function in it compiled.
import { compileBundle } from '../../../guest/node/bundle.js';
import { builtin, send } from '../../../guest/node/channel.js';

const { setFlagsFromString } = builtin('node:v8');

setFlagsFromString('--no-lazy');
const script = compileBundle();
// A cache is accepted only under the flags that were set when it was written.
setFlagsFromString('--lazy');
send({ type: 'output', value: script.createCachedData().toString('base64') });
