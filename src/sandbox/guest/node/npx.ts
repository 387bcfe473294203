// Stands in for `npx`, by which MCP servers are usually started. It prints the command of a package that the agent has.
import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';

const [, name = ''] = /^(@?[^@]*)/.exec(process.argv[2] ?? '') ?? [];
const manifest = `/node_modules/${name}/package.json`;
const { bin = {} } = (existsSync(manifest) ? JSON.parse(readFileSync(manifest, 'utf8')) : {}) as {
  bin?: string | Record<string, string>;
};
const own = typeof bin === 'string' ? [] : Object.keys(bin);
const command = `/node_modules/.bin/${own.length === 1 ? own[0] : basename(name)}`;

if (name && existsSync(command)) console.log(command);
else {
  console.error(`npx: nothing can be installed during a run. Add ${name} to "dependencies" in package.json.`);
  process.exitCode = 127;
}
