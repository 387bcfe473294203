import { Injectable } from '@nestjs/common';
import { v7 as uuid } from 'uuid';
import { AgentsService } from '../agents/index.js';
import type { BuildJob } from '../packages/index.js';
import { Database } from '../platform/database/index.js';
import { TALLY_LATEST_RUNS } from '../runs/index.js';
import { DeployStage, type DeployFailure, type Version } from '../versions/index.js';
import { chooseUsual } from './choice.store.js';
import { Rehearsal, Verdict, type Finding } from './rehearsal.entity.js';
import { ADD_CASE } from './rehearsal.store.js';
import { RehearsalSettings } from './rehearsals.settings.js';
import { Rehearser } from './rehearser.js';

const LATEST_RUNS = 10;

/** The last stage of a deploy. A key with DEPLOY alone reads what it logs, warns and fails with, so those hold only counts. */
@Injectable()
export class RehearsalStage {
  constructor(
    private readonly database: Database,
    private readonly settings: RehearsalSettings,
    private readonly agents: AgentsService,
    private readonly rehearser: Rehearser,
  ) {}

  /** Gives the failure that keeps the version from going live, if any. */
  async run(
    version: Version,
    { signal, log, warn }: Required<Pick<BuildJob, 'signal' | 'log' | 'warn'>>,
  ): Promise<DeployFailure | undefined> {
    const runIds = await chooseUsual(this.database, version.agentId);
    if (runIds.length === 0) return undefined;
    log(`Rehearsing ${runs(runIds.length)}\n`);
    const [createdAt, findings] = [new Date(), [] as Finding[]];
    await this.rehearser.rehearse({
      version,
      runIds,
      signal,
      seconds: this.settings.stageSeconds,
      onFinding: (finding) => findings.push(finding),
    });
    await this.store({ versionId: version.id, runIds, createdBy: version.createdBy, createdAt }, findings);
    log(`Rehearsed: ${summaryOf(findings)}\n`);
    const see = `See why: pawl rehearse ${version.agentName} v${version.number}`;
    for (const [code, applies, what] of WARNINGS) {
      const count = findings.filter(applies).length;
      if (count > 0) warn({ code, message: `${what(runs(count))} ${see}` });
    }
    const crashes = findings.filter(({ verdict }) => verdict === Verdict.CRASHED).length;
    if (crashes === 0) return undefined;
    const code = 'REHEARSAL_FAILED';
    const crash = `v${version.number} crashes on ${runs(crashes)} that the serving version passes.`;
    if (await this.isServingFailing(version)) {
      warn({
        code,
        message: `${crash} That does not stop it, since most of the latest runs are failing. ${see}`,
      });
      return undefined;
    }
    const message = `${crash} To serve it all the same: pawl promote ${version.agentName} v${version.number} --no-rehearse`;
    return { stage: DeployStage.REHEARSAL, faults: [{ code, message }] };
  }

  private async isServingFailing({ agentId }: Version): Promise<boolean> {
    const versionId = (await this.agents.load(agentId))?.activeVersionId ?? null;
    const { runs, failures } = await this.database.one(TALLY_LATEST_RUNS, { versionId, limit: LATEST_RUNS });
    return failures * 2 > runs;
  }

  private store(
    rehearsal: Pick<Rehearsal, 'versionId' | 'runIds' | 'createdBy' | 'createdAt'>,
    findings: Finding[],
  ): Promise<void> {
    const id = uuid();
    return this.database.transaction(async (tx) => {
      await tx.repository(Rehearsal).insert({ ...rehearsal, id, atDeploy: true, finishedAt: new Date() });
      for (const finding of findings) await tx.execute(ADD_CASE, { ...finding, rehearsalId: id });
    });
  }
}

const runs = (count: number): string => (count === 1 ? '1 run' : `${count} runs`);

const WARNINGS: [code: string, applies: (finding: Finding) => boolean, what: (runs: string) => string][] = [
  [
    'REHEARSAL_INCONCLUSIVE',
    ({ verdict }) => verdict === Verdict.INCONCLUSIVE,
    (runs) => `The rehearsal of ${runs} ran out of time, or could not be judged.`,
  ],
  [
    'REHEARSAL_PARAMS_REFUSED',
    ({ verdict }) => verdict === Verdict.PARAMS_REFUSED,
    (runs) => `It no longer takes the params of ${runs}.`,
  ],
  [
    'REHEARSAL_DENIED',
    ({ details }) => details.denials.length > 0,
    (runs) => `In ${runs} it makes a call that the current snapshot denies.`,
  ],
];

function summaryOf(findings: Finding[]): string {
  const labels = findings.map(({ verdict, mended, details }) =>
    mended ? 'mended' : verdict === Verdict.SAME && details.recorded.error ? 'still failing' : verdict,
  );
  return [...new Set(labels)]
    .sort()
    .map((label) => `${labels.filter((each) => each === label).length} ${label}`)
    .join(', ');
}
