import type { CanaryEvidence } from '../../versions/index.js';
import type { Session } from '../session.js';
import { plain } from '../terminal.js';
import { readAgent } from './inspect.js';
import { changeVersion } from './versions.js';

interface Canary {
  state: string;
  percent: number;
  minRuns: number;
  reason: string | null;
  version: { number: number };
  baseline: { number: number };
  evidence: CanaryEvidence | null;
}

const CANARY = `canary { state percent minRuns reason startedAt endedAt version { number } baseline { number }
  evidence { runs failures pending settled baselineRuns baselineFailures pValue } }`;

/** The running canary, or else the newest version's. */
export async function showCanary(session: Session, name: string): Promise<void> {
  const agent = await readAgent<{ canary: Canary | null; latestVersion: { canary: Canary | null } | null }>(
    session,
    name,
    `${CANARY} latestVersion { ${CANARY} }`,
  );
  const canary = agent.canary ?? agent.latestVersion?.canary ?? null;
  session.answer(canary, canary ? describe(canary).join('\n') : `${name} has no canary running.`);
}

export function withdrawCanary(session: Session, agent: string, reason?: string): Promise<void> {
  return changeVersion(
    session,
    'canaryWithdraw',
    { agent, reason },
    ({ number }) => `${agent} v${number} is withdrawn.`,
  );
}

function describe({ state, percent, minRuns, reason, version, baseline, evidence }: Canary): string[] {
  const head = `v${version.number} at ${percent}%: ${state}${reason ? `. ${plain(reason)}` : ''}`;
  if (!evidence) return [head];
  const { runs, failures, pending, settled, baselineRuns, baselineFailures, pValue } = evidence;
  return [
    head,
    `  v${version.number}: ${failures} of ${runs - pending} failed, ${pending} unfinished`,
    `  v${baseline.number}: ${baselineFailures} of ${baselineRuns} failed`,
    `  p = ${Number(pValue.toPrecision(2))}, and ${Math.min(settled, minRuns)} of its first ${minRuns} runs have ended`,
  ];
}
