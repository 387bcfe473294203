// The relay as a program, with its stdin and stdout for a wire. Its one argument is a `RelayPlan`, as JSON.
import type { RelayPlan } from '../../programs.js';
import { Relay } from '../../relay.js';

const { addresses, ...launcher } = JSON.parse(process.argv[2]!) as RelayPlan;
const relay = new Relay({ readable: process.stdin, writable: process.stdout });
await Promise.all(addresses.map((address) => relay.listen(address)));
await relay.run(launcher);
process.stdout.write('', () => process.exit());
