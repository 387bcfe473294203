import { existsSync } from 'node:fs';
import { symlink } from 'node:fs/promises';
import { join } from 'node:path';
import { makePublicFolder, writeTree, type FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { CERTIFICATE_FILE } from '../network.js';
import { GUEST } from '../sandbox.js';
import { USER } from './etc.js';
import { quote } from './quote.js';

/** What takes the place of the host's Python packages, so that every interpreter in a sandbox finds the agent's. */
export const SITE_FILES: FileTree = new Map([
  ['pawl.pth', Buffer.from(`${GUEST.kit}\nimport _pawl_child\n`)],
]);

/** The commands that come first on a guest's PATH. */
export interface KitCommands {
  scripts: Record<string, string>;
  links: Record<string, string>;
}

/** The other runtime's interpreter is the system's, if it has one. */
export function commandsFor(runtime: Runtime, executable: string): KitCommands {
  const [python, node] =
    runtime === Runtime.PYTHON ? [executable, '/usr/bin/node'] : ['/usr/bin/python3', executable];
  const ifThere = (path: string): string => (existsSync(path) ? path : '');
  return commandsWith(runtime, { python: ifThere(python), node: ifThere(node) });
}

/** An empty path stands for an interpreter that is missing. */
export function commandsWith(
  runtime: Runtime,
  { python, node }: Record<'python' | 'node', string>,
): KitCommands {
  // Its parent may pass on only a few variables, as MCP clients do.
  const trusting = `[ -e ${CERTIFICATE_FILE} ] && export NODE_EXTRA_CA_CERTS="\${NODE_EXTRA_CA_CERTS-${CERTIFICATE_FILE}}"`;
  const npx = `while [ "\${1#-}" != "$1" ]; do shift; done
command=$(${quote(node)} ${GUEST.kit}/npx.js "$1") && shift && exec "$command" "$@"`;
  return {
    scripts: {
      ...(node && { node: `${trusting}\nexec ${quote(node)} "$@"` }),
      ...(runtime === Runtime.NODE && { npx }),
    },
    links: python ? { python, python3: python } : {},
  };
}

export async function writeCommands(kit: string, { scripts, links }: KitCommands): Promise<void> {
  const folder = await makePublicFolder(join(kit, 'bin'));
  const files = Object.entries(scripts).map(
    ([name, text]) => [name, Buffer.from(`#!${USER.shell}\n${text}\n`)] as const,
  );
  await writeTree(folder, new Map(files), 0o755);
  for (const [name, target] of Object.entries(links)) await symlink(target, join(folder, name));
}
