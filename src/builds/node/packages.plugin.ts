import type { OnResolveResult, Plugin } from 'esbuild';
import { GUEST, type Preload } from '../../sandbox/index.js';

const REEXPORTS = 'pawl-package';
const LOOKUP = 'pawl-package-lookup';
const PACKAGES = '__pawlPackages';

/** Goes first in a bundle that imports packages. */
export const PACKAGES_IMPORT = `import ${PACKAGES} from '${GUEST.nodePackages}'; `;

/** What a static import of a package resolves to. `path` is the package's file in a sandbox, and the `#` hides its extension. */
export const loadedPackage = (path: string): OnResolveResult => ({ path: `${path}#`, namespace: REEXPORTS });

/** Has the agent take its packages from the sandbox's launcher, which can load them before the run arrives. */
export const loadedPackages: Plugin = {
  name: REEXPORTS,
  setup(build) {
    build.onResolve({ filter: /.*/, namespace: REEXPORTS }, ({ importer }) => ({
      path: importer,
      namespace: LOOKUP,
    }));
    // Without this step between, `default` would mean the whole package in a .mts or .mjs file.
    build.onLoad({ filter: /.*/, namespace: REEXPORTS }, () => ({
      contents: "export * from 'lookup'; export { default } from 'lookup';",
    }));
    build.onLoad({ filter: /.*/, namespace: LOOKUP }, ({ path }) => ({
      contents: `module.exports = ${PACKAGES}.get(${JSON.stringify(path.slice(0, -1))});`,
    }));
  },
};

/** Which packages a bundle takes that way, and whether it may load any itself. `inputs` are its modules, in order. */
export function packagesOf(bundle: string, inputs: string[]): Pick<Preload, 'imports' | 'canBundle'> {
  const afterBanner = bundle.slice(bundle.indexOf('\n'));
  return {
    imports: inputs
      .filter((name) => name.startsWith(`${LOOKUP}:`))
      .map((name) => name.slice(LOOKUP.length + 1, -1)),
    canBundle: !/\b(import|_*require\d*)\((?!"node:|\))|\bcreateRequire\b/.test(afterBanner),
  };
}
