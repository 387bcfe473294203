import { codesOf } from '../support/client.js';
import { grant, python } from '../support/gateway.js';
import { usePawl } from '../support/pawl.js';
import { projectOf, sendProject } from '../support/project.js';

const pawl = usePawl({
  variables: {
    PAWL_RUN_TIMEOUT_SECONDS: '1',
    PAWL_MAX_RUN_TIMEOUT_SECONDS: '120',
    PAWL_RUN_MEMORY_MIB: '64',
    PAWL_MAX_RUN_MEMORY_MIB: '256',
    PAWL_RUN_SCRATCH_MIB: '8',
  },
});

it('gives one agent more time, memory and /tmp than the defaults', async () => {
  const code = 'held = b"x" * 100 * 2**20\nopen("/tmp/f", "wb").write(held[: 20 * 2**20])\ntime.sleep(2.1)';
  const agent = await pawl.deployed(python(code));
  const ending = async (constraints: object) => {
    await grant(pawl, agent.name, { agent: { constraints } });
    return (await agent.run()).error?.code;
  };
  expect(await ending({ timeoutSeconds: 120 })).toBe('OUT_OF_MEMORY');
  expect(await ending({ memoryMib: 256 })).toBe('TIMEOUT');
  expect(await ending({ timeoutSeconds: 120, memoryMib: 256 })).toBeUndefined();
});

it.each([
  [{ constraints: { timeoutSeconds: 121 } }, 'PAWL_MAX_RUN_TIMEOUT_SECONDS'],
  [{ constraints: { memoryMib: 257 } }, 'PAWL_MAX_RUN_MEMORY_MIB'],
  [
    { constraints: { memoryMib: 64 }, instructions: 'Go.', model: 'mock/echo' },
    'a model loop has no sandbox',
  ],
])('refuses to apply %j, which it would not honour', async (spec, advice) => {
  const files = projectOf({ agents: { job: spec }, providers: { mock: { type: 'mock' } } });
  const refusal = await sendProject(pawl, 'snapshotApply', files, { acceptRisks: true });
  expect(codesOf(refusal)).toEqual(['LIMIT_EXCEEDED']);
  expect(refusal.userErrors[0].message).toContain(advice);
});
