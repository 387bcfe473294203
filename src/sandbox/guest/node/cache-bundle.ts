// Loads a new bundle, and gives V8's code cache for it as output. That holds every function that loading ran.
import { loadBundle } from './bundle.js';
import { send } from './channel.js';

send({ type: 'output', value: loadBundle().script.createCachedData().toString('base64') });
process.exit(0);
