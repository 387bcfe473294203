import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { makePublicFolder, writeTree, type DataFolder, type FileTree } from '../../platform/storage/index.js';
import { Runtime } from '../../runtimes/index.js';
import { packFolder } from '../archive.js';
import { readRelay, readRelayedKit } from '../channel/programs.js';
import { readProgram } from '../guest-programs.js';
import { accountFiles, writeEtc } from '../machine/etc.js';
import { commandsWith, SITE_FILES, writeCommands } from '../machine/kit-commands.js';
import { GUEST_UID, PLACES } from './layout.js';
import type { Toolchain } from './template.js';

/** Nothing but the mark at its end. The library refuses to write one. */
const EMPTY_TAR = Buffer.alloc(1024);

/** Pawl's own programs for a machine, as a tar file. */
export function packToolbox(data: DataFolder, { interpreters }: Toolchain): Promise<Buffer> {
  return data.withScratch(async (root) => {
    const write = async (place: string, files: FileTree = new Map()): Promise<string> => {
      const folder = await makePublicFolder(join(root, place));
      await writeTree(folder, files);
      return folder;
    };
    const keeper = await readProgram(Runtime.NODE, [join(import.meta.dirname, 'guest', 'keeper')]);
    await write(PLACES.keeper, keeper.files);
    await write(PLACES.relay, (await readRelay()).files);
    const executables = { python: interpreters.PYTHON.executable, node: interpreters.NODE.executable };
    for (const runtime of Object.values(Runtime)) {
      const kit = await write(PLACES.kit[runtime], (await readRelayedKit(runtime)).files);
      await writeCommands(kit, commandsWith(runtime, executables));
    }
    await writeEtc(await write(PLACES.etc));
    await write(PLACES.cover.PYTHON, SITE_FILES);
    await write(PLACES.cover.NODE);
    const accounts = Object.entries(accountFiles(GUEST_UID, GUEST_UID));
    await write(
      PLACES.accounts,
      new Map(accounts.map(([path, text]) => [path.slice(1), Buffer.from(`${text}\n`)])),
    );
    return buffer(packFolder(root));
  });
}

export async function packTree(data: DataFolder, files: FileTree): Promise<Buffer> {
  if (files.size === 0) return EMPTY_TAR;
  return data.withScratch(async (folder) => {
    await writeTree(folder, files);
    return buffer(packFolder(folder));
  });
}
