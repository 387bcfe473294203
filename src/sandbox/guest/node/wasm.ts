// Node's HTTP parser is WebAssembly. At the first `fetch`, V8 optimises it on another thread, which takes more of the
// processor than all the rest of a short run, and gains it nothing.
import { builtin } from './channel.js';
import { fileOfCallTo } from './places.js';

declare const WebAssembly: {
  compile: (bytes: unknown, ...options: unknown[]) => Promise<object>;
  Module: new (bytes: unknown) => object;
};

const NODES_CLIENT = 'node:internal/deps/undici/';
const DEFAULTS = ['wasm-dynamic-tiering', 'wasm-tier-up', 'wasm-lazy-compilation'];

/** Has V8 compile that parser once, with its quick compiler. An agent's own WebAssembly is optimised as usual. */
export function leaveParserUnoptimised(): void {
  const anyones = WebAssembly.compile;
  WebAssembly.compile = function compile(bytes, ...options) {
    if (!fileOfCallTo(compile).startsWith(NODES_CLIENT)) return anyones(bytes, ...options);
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
