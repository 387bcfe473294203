// What is wrong with installed packages, in ways that show only once they are loaded.
import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { nodeSuits } from '../../packages/index.js';
import type { Fault } from '../../platform/index.js';
import { asTable, readPackageJson, stringsIn, tableAt, valueAt } from '../../runtimes/index.js';

const INSTALL_SCRIPTS = ['preinstall', 'install', 'postinstall'];
const BUILDS_ADDON = /node-gyp|prebuild|node-pre-gyp|cmake-js/;
const FOR_ANOTHER_SYSTEM = /darwin|win32|android|freebsd/;
const file = 'package.json';

export interface Defect extends Fault {
  /** The name by which the agent would import the package, if it cannot be loaded at all. */
  breaks?: string;
}

/** `layout` is the lockfile that the layer was installed from. */
export async function defectsOf(layer: string, layout: string, identity: string): Promise<Defect[]> {
  const { '': root, ...placed } = tableAt(JSON.parse(layout), 'packages');
  const defects: Defect[] = [];
  for (const [path, locked] of Object.entries(placed)) {
    const [alias, folder] = [
      path.replace('node_modules/', ''),
      join(layer, path.replace('node_modules/', '')),
    ];
    const content = await readFile(join(folder, file)).catch(() => Buffer.alloc(0));
    const manifest = readPackageJson(new Map([[file, content]]));
    const name = alias.replace(/^.*node_modules\//, '');
    const isDirect = alias in tableAt(root, 'dependencies');
    const report = (code: string, problem: string, breaks?: string): void =>
      void defects.push({
        code,
        message: `${name} ${stringsIn(manifest.version).join()} ${problem}`,
        field: name,
        file,
        breaks,
      });

    const [range] = stringsIn(valueAt(manifest, 'engines.node'));
    if (isDirect && range && !nodeSuits(identity, range))
      report('INTERPRETER_DIFFERS', `asks for Node ${range}, and agents here run on ${identity}.`);

    // A package with optional dependencies mostly has its native parts in those, and its script only checks on them.
    const hasParts = Object.keys(tableAt(locked, 'optionalDependencies')).some((each) => /linux/.test(each));
    if (hasParts || asTable(locked).optional) continue;
    const script = INSTALL_SCRIPTS.flatMap((each) => stringsIn(valueAt(manifest, `scripts.${each}`))).join(
      ' && ',
    );
    const hasGypFile = (await readdir(folder).catch((): string[] => [])).includes('binding.gyp');
    const quoted = JSON.stringify((script || 'node-gyp rebuild').slice(0, 200));
    if (BUILDS_ADDON.test(script) || (hasGypFile && manifest.gypfile !== false)) {
      if (await hasAddon(folder)) continue;
      const problem = `needs its install script (${quoted}) to make a native addon, and Pawl runs no install script.`;
      report(
        'NEEDS_INSTALL_SCRIPT',
        `${problem} Use a package or a release that ships its addon prebuilt.`,
        alias,
      );
    } else if (script && isDirect) {
      report(
        'NEEDS_INSTALL_SCRIPT',
        `has an install script (${quoted}), which Pawl does not run. Whatever it makes or downloads is missing.`,
      );
    }
  }
  return defects;
}

const hasAddon = async (folder: string): Promise<boolean> =>
  (await readdir(folder, { recursive: true })).some(
    (path) => path.endsWith('.node') && !FOR_ANOTHER_SYSTEM.test(path),
  );
