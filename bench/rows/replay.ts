import { applyProject, projectOf } from '../../test/support/project.js';
import { time } from '../measure.js';
import { compareTimes, type Row } from '../report.js';

const LONG = 5000;
const SHORT = 500;

const AGENT = `import pawl
for n in range(pawl.params["calls"]):
    assert pawl.call("tool.shop.note", {"n": n})["arguments"] == {"n": n}
pawl.call("tool.shop.refund")
`;

/** Ten times the calls should take ten times as long to replay, give or take a fifth. */
export const replayRow: Row = {
  name: 'replay',
  async measure({ pawl, scaled }) {
    const agent = await pawl.deployed({ 'agent.py': AGENT });
    const shop = { type: 'mock', operations: { note: { safety: { trusted: true } }, refund: {} } };
    await applyProject(pawl, projectOf({ agents: { [agent.name]: { tools: ['shop'] } }, tools: { shop } }));

    const resumeMs = async (calls: number): Promise<number> => {
      const { id, pendingApprovals } = await agent.run({ calls }, 'id pendingApprovals { id }');
      return time(async () => {
        await pawl.admin.must('approvalDecide', { id: pendingApprovals[0].id, decision: 'APPROVE' });
        const { status } = await pawl.waitForRun(id, 'status');
        if (status !== 'SUCCEEDED') throw new Error(`The resumed run is ${status}.`);
      });
    };
    const samples: [number[], number[]] = [[], []];
    while (samples[0].length < scaled(3)) {
      samples[0].push(await resumeMs(LONG));
      samples[1].push(await resumeMs(SHORT));
    }
    const work = `From approval to the end, replaying ${LONG} calls, against ${SHORT}`;
    return [compareTimes(work, samples, { within: (1.2 * LONG) / SHORT })];
  },
};
