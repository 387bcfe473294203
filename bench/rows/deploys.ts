import { uploadsOf } from '../../test/support/folders.js';
import { alternate, time } from '../measure.js';
import { compareTimes, type Row } from '../report.js';
import type { Stage } from '../stage.js';
import { filesOf, PYTHON_PRINTS, WORKLOADS, type Workload } from '../workloads.js';

const WARM_UPS = 10;

/** Times a change that has to end with a version activated, beside the baseline's printing Python run. */
async function besidePrintingRun(
  { pawl, baseline, scaled }: Stage,
  mutation: string,
  inputOf: (turn: number) => object,
): Promise<[number[], number[]]> {
  let turn = 0;
  const change = async (): Promise<void> => {
    const { activated } = await pawl.must(mutation, inputOf(++turn), 'activated');
    if (!activated) throw new Error(`${mutation} activated nothing.`);
  };
  while (turn < WARM_UPS) await change();
  return alternate(
    scaled(15),
    () => time(change),
    () => time(() => baseline.run(PYTHON_PRINTS)),
  );
}

const save = (workload: Workload): Row => ({
  name: `save-${workload.name}`,
  async measure(stage) {
    const { name: agent } = await stage.pawl.deploy(workload);
    const samples = await besidePrintingRun(stage, 'agentDeploy', (edit) => ({
      agent,
      files: uploadsOf(filesOf(workload, edit)),
    }));
    return [compareTimes(`Save to live, code only: ${workload.title}`, samples, { within: 2 })];
  },
});

const rollback: Row = {
  name: 'rollback',
  async measure(stage) {
    const agent = await stage.pawl.deploy(PYTHON_PRINTS);
    await agent.deploy(filesOf(PYTHON_PRINTS, 1));
    const samples = await besidePrintingRun(stage, 'agentRollback', (turn) => ({
      agent: agent.name,
      versionNumber: turn % 2 === 1 ? 1 : 2,
    }));
    return [compareTimes('Rollback', samples, { within: 0.5 })];
  },
};

export const deployRows: Row[] = [...WORKLOADS.map(save), rollback];
