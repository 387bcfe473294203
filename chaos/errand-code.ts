// The agents that use every member of the SDK. A run of one is an errand.

import { SLEEP_MS } from './history.js';

/** The agent that an errand starts as its child. It has a concurrency limit, and is deployed like any other. */
export const HELPER = 'cedar';

const PARAMS = JSON.stringify([
  { name: 'key', type: 'string' },
  { name: 'note', type: 'file' },
]);

export const pythonErrand = (marker: string): string => `import pathlib, time, pawl
PARAMS = ${PARAMS}
key = pawl.params["key"]
ticket = pawl.state.update("tickets", lambda count: count + 1, 0)
turns = pawl.session.get("turns", [])
pawl.emit("begun")
pawl.call("tool.shop.lookup", {"key": key, "callback": pawl.callback_url("called")})
child = pawl.start("${HELPER}", {"key": key + "/child", "calls": ["lookup"]})
asleep = time.time()
pawl.sleep(${SLEEP_MS / 1000})
slept_ms = (time.time() - asleep) * 1000
pawl.emit("woken")
signals = [pawl.wait("nudged"), pawl.wait("nudged")]
callbacks = [pawl.wait("called"), pawl.wait("called")]
pawl.emit("signalled")
answer = pawl.ask(key)
pawl.emit("answered")
pathlib.Path("/tmp/copy.txt").write_text("A copy of " + pathlib.Path(pawl.params["note"]).read_text())
pawl.attach("/tmp/copy.txt")
pawl.session.set("turns", turns + [key])
report = {"ticket": ticket, "turns": turns, "sleptMs": slept_ms, "signals": signals, "callbacks": callbacks,
          "answer": answer, "child": child.result()}
pawl.emit("done")
pawl.output({"marker": "${marker}", "results": {"lookup": "ok"}, "report": report})
`;

export const typescriptErrand = (
  marker: string,
): string => `import { readFileSync, writeFileSync } from 'node:fs';
import * as pawl from 'pawl/agent';
export const PARAMS = ${PARAMS};
const { key, note } = pawl.params;
const ticket = await pawl.state.update('tickets', (count) => count + 1, 0);
const turns = await pawl.session.get('turns', []);
await pawl.emit('begun');
await pawl.call('tool.shop.lookup', { key, callback: await pawl.callbackUrl('called') });
const child = await pawl.start('${HELPER}', { key: key + '/child', calls: ['lookup'] });
const asleep = Date.now();
await pawl.sleep(${SLEEP_MS / 1000});
const sleptMs = Date.now() - asleep;
await pawl.emit('woken');
const twice = async (name) => [await pawl.wait(name), await pawl.wait(name)];
const [signals, callbacks] = await Promise.all([twice('nudged'), twice('called')]);
await pawl.emit('signalled');
const answer = await pawl.ask(key);
await pawl.emit('answered');
writeFileSync('/tmp/copy.txt', 'A copy of ' + readFileSync(note, 'utf8'));
await pawl.attach('/tmp/copy.txt');
await pawl.session.set('turns', [...turns, key]);
const report = { ticket, turns, sleptMs, signals, callbacks, answer, child: await child.result() };
await pawl.emit('done');
pawl.output({ marker: '${marker}', results: { lookup: 'ok' }, report });
`;
