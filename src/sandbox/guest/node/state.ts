import { CallError } from './errors.js';
import { findLoss } from './json.js';
import { callMember } from './request.js';

interface Reading {
  json: string | null;
  tag: string | null;
}

/** JSON values by key, which outlive the run. A resumed run reads what it read before, and writes nothing twice. */
export class State {
  constructor(private readonly name: 'state' | 'session') {}

  /** The key's value, or `fallback` if it is not set. */
  get<Value = unknown>(key: string): Promise<Value | undefined>;
  get<Value>(key: string, fallback: Value): Promise<Value>;
  async get(key: string, fallback?: unknown): Promise<unknown> {
    const { json } = await callMember<Reading>(`${this.name}.get`, { key });
    return json === null ? fallback : (JSON.parse(json) as unknown);
  }

  async set(key: string, value: unknown): Promise<void> {
    await callMember(`${this.name}.set`, { key, json: this.textOf(key, value) });
  }

  /** A key that is not set is no error. */
  async delete(key: string): Promise<void> {
    await callMember(`${this.name}.delete`, { key });
  }

  /** The keys that begin with `prefix`, in order. */
  async list(prefix = ''): Promise<string[]> {
    const keys: string[] = [];
    for (let after: string | null = ''; after !== null;) {
      const page: { keys: string[]; next: string | null } = await callMember(`${this.name}.list`, {
        prefix,
        after,
      });
      keys.push(...page.keys);
      after = page.next;
    }
    return keys;
  }

  /**
   * Sets the key to `fn(value)` atomically, and gives the new value.
   * If another run writes the key meanwhile, `fn` is called again with that value, so it should only compute.
   */
  update<Value>(key: string, fn: (value: Value) => Value | Promise<Value>, fallback: Value): Promise<Value>;
  update<Value>(key: string, fn: (value: Value | undefined) => Value | Promise<Value>): Promise<Value>;
  async update(key: string, fn: (value: unknown) => unknown, fallback?: unknown): Promise<unknown> {
    // Each try gets a copy of its own, since `fn` may change what it is given.
    const initial = fallback === undefined ? undefined : this.textOf(key, fallback);
    for (let found = await callMember<Reading>(`${this.name}.get`, { key }); ;) {
      const given = found.json ?? initial;
      const json = this.textOf(key, await fn(given && JSON.parse(given)));
      const other = await callMember<Reading | null>(`${this.name}.swap`, { key, tag: found.tag, json });
      if (!other) return JSON.parse(json) as unknown;
      found = other;
    }
  }

  private textOf(key: string, value: unknown): string {
    const loss = findLoss(value, `${this.name}[${JSON.stringify(key)}]`);
    if (loss) throw new CallError('NOT_JSON', loss);
    return JSON.stringify(value);
  }
}

/** It belongs to the agent in its environment, and all of its versions share it. */
export const state = new State('state');

/** It belongs to the run's session. A run that has none gets `CallError` with NO_SESSION. */
export const session = new State('session');
