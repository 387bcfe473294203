import type { Client } from './client.js';

/** It takes a file, remembers, streams, attaches, is denied a call, starts `helper`, asks, and waits for a signal. */
const DESK = `import pawl
PARAMS = [{"name": "notes", "type": "file", "label": "Notes"}]
text = open(pawl.params["notes"]).read() if "notes" in pawl.params else "No notes"
pawl.state.set("cursor", {"page": 7})
pawl.state.set("seen", [1, 2])
pawl.session.set("history", [text])
for value in ["Reading ", text, {"stage": "read"}]:
    pawl.emit(value)
open("/tmp/summary.txt", "w").write(text.upper())
pawl.attach("/tmp/summary.txt")
try:
    pawl.call("tool.vault.open")
except pawl.CallError:
    pass
pawl.start("helper", {}).result()
answer = pawl.ask("Publish <b>this</b>?", [
    {"name": "publish", "type": "boolean", "label": "Publish", "default": False},
    {"name": "copies", "type": "integer", "label": "Copies", "required": True, "show_if": {"field": "publish", "equals": True}},
])
pawl.output([answer, pawl.wait("paid", timeout=3 * 86400)])
`;

/** What a project needs for it. */
export const DESK_SPECS = {
  agents: { desk: { agents: ['helper'] }, helper: {} },
  tools: { vault: { type: 'mock', operations: { open: {} } } },
};

export async function deployDesk(client: Client) {
  await client.deployed({ 'agent.py': 'pass' }, 'helper');
  return client.deployed({ 'agent.py': DESK }, 'desk');
}
