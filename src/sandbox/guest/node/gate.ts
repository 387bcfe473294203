// Holds back whatever is imported after it until the launch has come.
import { awaitLaunch, sayReady } from './channel.js';

sayReady();
process.argv.push(...awaitLaunch().args);
