import type { OnResolveResult, Plugin } from 'esbuild';
import type { Preload } from '../../sandbox/index.js';
import { quoted, type Site } from '../site.js';

const REEXPORTS = 'pawl-package';
const LOOKUP = 'pawl-package-lookup';
const PACKAGES = '__pawlPackages';
const AS_COMMON_JS = 'commonjs';

/**
 * Node finds only some of a CommonJS package's names for `import`, and takes all of it for its default export.
 * Code that was written to be compiled to `require` counts on the rest.
 */
const LIKE_REQUIRE = `((found) => {
  const whole = found.default, seen = { __esModule: true };
  for (const from of [Object(whole) === whole ? whole : {}, found])
    for (const name in from)
      if (name !== '__esModule') Object.defineProperty(seen, name, { get: () => from[name], enumerable: true, configurable: true });
  return whole?.__esModule && 'default' in whole ? Object.defineProperty(seen, 'default', { get: () => whole.default }) : seen;
})`;

/** Goes first in a bundle that imports packages. */
export const packagesImport = ({ kit }: Site): string =>
  `import ${PACKAGES} from ${quoted(`${kit}/packages.js`)}; `;

/** What a static import of a package resolves to. `path` is the package's file in a sandbox, and the `#` hides its extension. */
export function loadedPackage(
  path: string,
  how: { isPreloaded: boolean; asCommonJs: boolean },
): OnResolveResult {
  if (how.isPreloaded) return { path: `${path}#${how.asCommonJs ? AS_COMMON_JS : ''}`, namespace: REEXPORTS };
  return how.asCommonJs ? { path: `${path}#`, namespace: AS_COMMON_JS } : { path, external: true };
}

const fileOf = (path: string): string => path.slice(0, path.lastIndexOf('#'));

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
    build.onLoad({ filter: /.*/, namespace: LOOKUP }, ({ path }) => {
      const found = `${PACKAGES}.get(${JSON.stringify(fileOf(path))})`;
      return {
        contents: `module.exports = ${path.endsWith(AS_COMMON_JS) ? `${LIKE_REQUIRE}(${found})` : found};`,
      };
    });
    build.onResolve({ filter: /.*/, namespace: AS_COMMON_JS }, ({ path }) => ({ path, external: true }));
    build.onLoad({ filter: /.*/, namespace: AS_COMMON_JS }, ({ path }) => ({
      contents: `import * as found from ${JSON.stringify(fileOf(path))}; module.exports = ${LIKE_REQUIRE}(found);`,
    }));
  },
};

/** Which packages a bundle takes that way, and whether it may load any itself. `inputs` are its modules, in order. */
export function packagesOf(bundle: string, inputs: string[]): Pick<Preload, 'imports' | 'canBundle'> {
  const afterBanner = bundle.slice(bundle.indexOf('\n'));
  const looked = inputs.filter((name) => name.startsWith(`${LOOKUP}:`));
  return {
    imports: [...new Set(looked.map((name) => fileOf(name.slice(LOOKUP.length + 1))))],
    canBundle: !/\b(import|_*require\d*)\((?!"node:|\))|\bcreateRequire\b/.test(afterBanner),
  };
}
