// Run by `npm run test:frameworks`. These tests fetch from conda-forge and npm, so `npm test` leaves them out.
import { grant } from '../support/gateway.js';
import { agentFile, useFrameworks } from './support/frameworks.js';
import { useRefundDesk } from './support/refund-desk.js';
import { CLERKS, expectSettled, ORDERS } from './support/settled.js';

const { pawl, deployed, onWorker } = useFrameworks();
const desk = useRefundDesk();

it.each(CLERKS)('$file runs unchanged', async ({ file, reports }) => {
  const agent = await deployed(agentFile(file));
  await grant(pawl, agent.name, desk.granting({ trusted: true }));
  expectSettled(desk, await onWorker('cold', () => agent.run({ orders: ORDERS })), reports);
});
