// An agent's packages as one script, with the code that V8 compiled for it. Only a warm sandbox has one.
import type { Script } from 'node:vm';
import { builtin } from './channel.js';

const SOURCE = '/packages/bundle.js';
const CODE_CACHE = '/packages/bundle.cache';

export type Namespace = Record<string, unknown>;
type Wrapper = (module: { exports: { default?: Namespace[] } }, require: unknown) => void;

const { existsSync, readFileSync } = builtin('node:fs');

export const bundleExists = (): boolean => existsSync(SOURCE);

export function compileBundle(): Script {
  return new (builtin('node:vm').Script)(readFileSync(SOURCE, 'utf8'), {
    filename: SOURCE,
    cachedData: existsSync(CODE_CACHE) ? readFileSync(CODE_CACHE) : undefined,
  });
}

export function loadBundle(): Namespace[] {
  const module: Parameters<Wrapper>[0] = { exports: {} };
  (compileBundle().runInThisContext() as Wrapper)(module, builtin('node:module').createRequire(SOURCE));
  return module.exports.default ?? [];
}
