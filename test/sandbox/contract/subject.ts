import type { TestPawl } from '../../support/pawl.js';
import { usePawl } from '../../support/pawl.js';

/** A driver, in one of its ways of starting a sandbox. */
export interface Subject {
  /** The settings that choose it. They are read once the hooks before have run. */
  variables(): Record<string, string>;
  /** Called for each server that the contract starts. */
  setUp?(pawl: TestPawl): unknown;
}

export function useServer(subject: Subject, variables: () => object) {
  const pawl = usePawl(() => ({ variables: { ...variables(), ...subject.variables() } }));
  beforeAll(async () => void (await subject.setUp?.(pawl)));
  return pawl;
}

/** Each deploys a script that has the SDK at hand, and runs it. */
export const scriptsOn = (pawl: TestPawl) => ({
  python: async (code: string, params?: object) =>
    (await pawl.deployed({ 'agent.py': `import pawl, os, sys\n${code}` })).run(params),
  node: async (code: string, params?: object) =>
    (await pawl.deployed({ 'agent.ts': `import * as pawl from 'pawl/agent';\n${code}` })).run(params),
});
