// The packages that the agent imports statically, by their paths. Its compiled code takes them from here.
import { bundleExists, loadBundle, type Namespace } from './bundle.js';
import { builtin } from './channel.js';
import { BUILD } from './layout.js';

const { imports } = JSON.parse(builtin('node:fs').readFileSync(`${BUILD}/__preload__.json`, 'utf8')) as {
  imports: string[];
};

async function importEach(): Promise<Namespace[]> {
  const loaded: Namespace[] = [];
  for (const path of imports) loaded.push((await import(path)) as Namespace);
  return loaded;
}

// Node would read the source map of every file in every package.
process.setSourceMapsEnabled(false);
const namespaces = bundleExists() ? loadBundle() : await importEach();
process.setSourceMapsEnabled(true);

/** In the shape that esbuild expects of a compiled ES module. Bindings stay live. */
function asExports(namespace: Namespace): Namespace {
  const exports = Object.defineProperty({}, '__esModule', { value: true });
  for (const name of Object.keys(namespace))
    if (name !== '__esModule')
      Object.defineProperty(exports, name, { get: () => namespace[name], enumerable: true });
  return exports;
}

export default new Map(namespaces.map((namespace, index) => [imports[index], asExports(namespace)]));
