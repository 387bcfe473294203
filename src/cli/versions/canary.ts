import { readAgent } from '../agents/agents.js';
import { graphql, type ResultOf } from '../graphql.js';
import { Session, type Program } from '../session.js';
import { plain } from '../terminal.js';
import { onAgent } from './on-agent.js';

const CANARY = graphql(`fragment Canary on Canary {
  state percent minRuns reason startedAt endedAt version { number } baseline { number }
  evidence { runs failures pending settled baselineRuns baselineFailures pValue } }`);
const CANARIES = graphql(
  `query Canaries($environment: String, $name: String!) {
    agent(environment: $environment, name: $name) { canary { ...Canary } latestVersion { canary { ...Canary } } } }`,
  [CANARY],
);
type Canary = ResultOf<typeof CANARY>;

export function addCanaryCommand(program: Program): void {
  onAgent(
    program,
    'canary',
    "show how an agent's canary is doing, or how it ended",
    'pawl canary triage',
  ).action((agent) => showCanary(new Session(program.opts()), agent));
}

/** The running canary, or else the newest version's. */
async function showCanary(session: Session, name: string): Promise<void> {
  const agent = await readAgent(session, CANARIES, { name });
  const canary = agent.canary ?? agent.latestVersion?.canary ?? null;
  session.answer(canary, canary ? describe(canary).join('\n') : `${name} has no canary running.`);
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
