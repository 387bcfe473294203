import { useE2b } from '../support/e2b/stand-in.js';
import { GATED_RUN, grant, LOOPBACK, resume } from '../support/gateway.js';
import { usePackageIndex } from '../support/package-index.js';
import { usePawl } from '../support/pawl.js';
import { agentFile, offerWheels } from './support/frameworks.js';
import { offerTarballs } from './support/npm-tarballs.js';
import { SPECS, type Runtime } from './support/packages.js';
import { useRefundDesk } from './support/refund-desk.js';
import { expectSettled, ORDERS } from './support/settled.js';

const e2b = useE2b();
const index = usePackageIndex();
const desk = useRefundDesk();
const pawl = usePawl(() => ({
  variables: { ...LOOPBACK.variables, ...e2b.variables(), ...index.variables() },
}));

it.each<[string, Runtime, RegExp]>([
  ['openai_asyncio.py', 'PYTHON', /^(openai|httpx|numpy)==/],
  ['ai-sdk.ts', 'NODE', /^(ai|zod|@ai-sdk\/(openai|anthropic))@/],
])('allows, builds, runs and exactly resumes %s at E2B', async (file, runtime, needed) => {
  const specs = SPECS[runtime].filter((spec) => needed.test(spec));
  await (runtime === 'PYTHON' ? offerWheels(index) : offerTarballs(index, specs));
  await pawl.must('packageAllow', { runtime, specs });
  const dependencies = Object.fromEntries(specs.map((spec) => spec.split(/(?!^)@/)));
  const agent = await pawl.deployed({
    ...agentFile(file),
    ...(runtime === 'PYTHON'
      ? { 'requirements.txt': specs.join('\n') }
      : { 'package.json': JSON.stringify({ type: 'module', dependencies }) }),
  });
  await grant(pawl, agent.name, desk.granting());
  let run = await agent.run({ orders: ORDERS }, GATED_RUN);
  expect(run).toMatchObject({ status: 'SUSPENDED' });
  while (run.status === 'SUSPENDED') run = await resume(pawl, run);
  expectSettled(desk, run, true);
  expect(e2b.live).toEqual([]);
});
