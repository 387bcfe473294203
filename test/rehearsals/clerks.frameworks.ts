// Agents on real frameworks, whose calls run in parallel, are rehearsed on runs that did not go smoothly.
import { agentFile, useFrameworks } from '../frameworks/support/frameworks.js';
import { REQUIREMENTS } from '../frameworks/support/packages.js';
import { useRefundDesk } from '../frameworks/support/refund-desk.js';
import { CLERKS, ORDERS } from '../frameworks/support/settled.js';
import { grant } from '../support/gateway.js';
import { until } from '../support/until.js';

const { pawl, deployed, onWorker, onDoomedWorker } = useFrameworks({ PAWL_WORKER_TIMEOUT_SECONDS: '5' });
const desk = useRefundDesk();

const REPORT = 'latestVersion { rehearsal { cases { verdict details { reason log } } } }';

it.each(CLERKS)(
  '$file is SAME with added logging, on a run that lost an answer with its worker',
  async ({ file }) => {
    const [[entry, code]] = Object.entries(agentFile(file)) as [[string, string]];
    const isPython = entry.endsWith('.py');
    const agent = await deployed({ [entry]: code });
    await grant(pawl, agent.name, desk.granting({ trusted: true }));
    desk.toLose.add('triage A-1');
    const { run } = await agent.dispatch({ params: { orders: ORDERS } });
    await onDoomedWorker(() => until(() => ['B-2', 'C-3'].every((order) => desk.about(`reply ${order}`))));

    await onWorker('cold', async () => {
      expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'SUCCEEDED' });
      [desk.shop.seen, desk.model.seen] = [[], []];
      const edited = `${isPython ? 'print' : 'console.log'}("Starting")\n${code}`;
      await agent.deploy({ ...REQUIREMENTS[isPython ? 'PYTHON' : 'NODE'], [entry]: edited });
      const { cases } = (await agent.read(REPORT)).latestVersion.rehearsal;
      expect(cases, JSON.stringify(cases)).toMatchObject([{ verdict: 'SAME' }]);
      expect([desk.shop.seen, desk.model.seen]).toEqual([[], []]);
    });
  },
);
