import { join } from 'node:path';
import { ROOT, runPawl } from '../support/cli.js';
import { ADMIN_KEY, usePawl } from '../support/pawl.js';

const pawl = usePawl();
const options = () => ({
  cwd: join(ROOT, 'examples', 'support-agent'),
  env: { PAWL_URL: pawl.url, PAWL_KEY: ADMIN_KEY },
});

async function cli(...args: string[]) {
  const { code, stdout, stderr } = await runPawl([...args, '--json'], options());
  if (code !== 0) throw new Error(stdout + stderr);
  return JSON.parse(stdout);
}

async function pendingApproval(...command: string[]) {
  await pawl.waitForRun((await cli(...command, '--no-wait')).id);
  const [approval] = await cli('approvals');
  return approval;
}

it('takes the support example through approval, rejection, an edit and revocation, from the command line', async () => {
  await cli('apply', 'project', '--accept-risks');
  await cli('deploy', 'agent', '--agent', 'support');

  const first = await pendingApproval('run', 'support');
  expect(await cli('approvals', 'show', first.id)).toMatchObject({
    uses: 'tool.shop.refund',
    arguments: { amount: 40 },
  });
  expect((await cli('approvals', 'approve', first.id, '--wait')).output).toEqual({
    refunded: true,
    reply: 'This is a mock answer.',
  });
  expect((await pawl.run(first.run.id)).logText).toBe(
    'Found order A-1001.\nAsking to refund $40.\nRefunded.\n',
  );

  const second = await pendingApproval('rerun', first.run.id);
  await expect(cli('approvals', 'edit', second.id, '{"order": "A-1001", "amount": 900}')).rejects.toThrow(
    'ARGUMENTS_INVALID',
  );
  expect(
    (await cli('approvals', 'reject', second.id, '-m', 'Paid already', '--wait')).output.reason,
  ).toContain('Paid already');

  const third = await pendingApproval('run', 'support');
  const edited = await cli('approvals', 'edit', third.id, '{"order": "A-1001", "amount": 20}', '--wait');
  expect(edited.output).toMatchObject({ refunded: true });

  await cli('tools', 'revoke', 'shop');
  expect(await cli('tools', 'revoked')).toMatchObject([{ target: 'shop' }]);
  await expect(cli('run', 'support')).rejects.toThrow('REVOKED');
  await cli('tools', 'restore', 'shop');
  expect(await cli('audit', 'verify')).toEqual({ verified: 4 });
});
