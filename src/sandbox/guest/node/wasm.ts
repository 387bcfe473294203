// Node's HTTP parser is WebAssembly. At the first `fetch`, V8 optimises it on another thread, which takes more of the
// processor than all the rest of a short run, and gains it nothing.
import { builtin } from './channel.js';
import { ownerOfCallTo } from './places.js';

declare const WebAssembly: {
  compile: (bytes: unknown, ...options: unknown[]) => Promise<object>;
  Module: new (bytes: unknown) => object;
};

const DEFAULTS = ['wasm-dynamic-tiering', 'wasm-tier-up', 'wasm-lazy-compilation'];

/** Has V8 compile Node's own WebAssembly once, with its quick compiler. An agent's is optimised as usual. */
export function spareNodesWasm(): void {
  const anyones = WebAssembly.compile;
  WebAssembly.compile = function compile(bytes, ...options) {
    if (ownerOfCallTo(compile) !== 'node') return anyones(bytes, ...options);
    return new Promise((resolve) => resolve(compileQuickly(bytes)));
  };
}

/** The flags are put back at once, since V8 rejects every code cache that was made under others. */
function compileQuickly(bytes: unknown): object {
  const { setFlagsFromString } = builtin('node:v8');
  for (const flag of DEFAULTS) setFlagsFromString(`--no-${flag}`);
  try {
    return new WebAssembly.Module(bytes);
  } finally {
    for (const flag of DEFAULTS) setFlagsFromString(`--${flag}`);
  }
}
