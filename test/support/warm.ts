import { readdirSync, readFileSync } from 'node:fs';
import { Surveys } from '../../src/sandbox/bubblewrap/warm/surveys.js';
import { WarmPools } from '../../src/sandbox/bubblewrap/warm/warm-pools.js';
import { Sandbox, type SandboxSpec } from '../../src/sandbox/index.js';
import { Staging } from '../../src/sandbox/machine/staging.js';
import type { TestPawl } from './pawl.js';
import { until } from './until.js';

/** Has every run on this server wait until a warm sandbox is ready for it, even an image's first. */
export function insistOnWarm(pawl: TestPawl) {
  const sandbox = pawl.get(Sandbox);
  const prepare = sandbox.prepare.bind(sandbox);
  sandbox.prepare = async (spec: SandboxSpec) => {
    const contents = await pawl.get(Surveys).of(await pawl.get(Staging).contentsOf(spec));
    const pools = pawl.get(WarmPools);
    const isReady = () => pools.for(contents)?.spareCount !== 0;
    // A template is made once it has been asked for twice, there is room, and a run has told of its modules.
    while (!isReady()) {
      await pools.learn(contents, []);
      await Promise.all([prepare(spec), prepare(spec)].map(async (unused) => (await unused).discard()));
      await until(isReady, 2000).catch(() => undefined);
    }
    return prepare(spec);
  };
}

/** Expressions that are true in a warm sandbox, whose guest was forked from a template outside it. */
export const IS_WARM = { python: '__import__("os").getppid() == 0', node: 'process.ppid === 0' };

/** The processes for which one of their files in /proc passes a check. */
export function processesWhere(file: string, check: (text: string) => boolean): number[] {
  const passes = (pid: number) => {
    try {
      return check(readFileSync(`/proc/${pid}/${file}`, 'utf8'));
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').map(Number).filter(Number.isInteger).filter(passes);
}
