import { cliOf } from '../support/cli.js';
import { folderOf } from '../support/folders.js';
import { saying, usePawl } from '../support/pawl.js';

const pawl = usePawl({ variables: { PAWL_KEEP_VERSIONS: '0' } });
const cli = (line: string, cwd?: string) => cliOf(pawl).run(line.split(' '), { cwd });
const json = async (line: string) => JSON.parse((await cli(`${line} --json`)).stdout);
const deploy = (says: string, options = '') => cli(`deploy -a bot ${options}`.trim(), folderOf(saying(says)));

it('takes a version through staging, a canary, a withdrawal, retention and a rollback', async () => {
  await deploy('one');
  expect((await deploy('two', '--no-activate --expect v1')).stdout).toContain('READY');
  expect(await deploy('three', '--expect v1')).toMatchObject({
    code: 1,
    stderr: expect.stringContaining('VERSION_CONFLICT'),
  });
  expect(await json('run bot --at v2')).toMatchObject({ output: 'two' });
  expect((await cli('diff bot v1 v2')).stdout).toContain('-pawl.output("one")\n+pawl.output("two")\n');

  expect(await json('promote bot v2 --canary 100% --min-runs 5')).toMatchObject({ status: 'CANARY' });
  expect((await cli('withdraw bot v1')).stderr).toContain('NO_CANARY');
  expect((await cli('rollback bot v1 --expect v1')).stderr).toContain('VERSION_CONFLICT');
  expect(await json('run bot --sticky-key user-1')).toMatchObject({ output: 'two' });
  expect((await cli('canary bot')).stdout).toContain('1 of its first 5 runs have ended');
  await cli('withdraw bot -m wordy');
  expect(await json('canary bot')).toMatchObject({ state: 'WITHDRAWN', reason: 'wordy' });
  expect((await cli('history bot -n 1')).stdout).toMatch(/admin +canary.withdrawn +v2 +wordy\n$/);
  expect(await json('stats bot')).toMatchObject([
    { drained: true, stats: { succeeded: 2 } },
    { drained: false },
  ]);

  expect(await json('gc --dry-run')).toMatchObject({ dryRun: true, images: 1 });
  expect(await json('gc')).toMatchObject({ dryRun: false, images: 1 });
  expect(await json('rollback bot v2')).toMatchObject({ status: 'ACTIVE' });
  expect((await cli('cancel-build bot v2')).stderr).toContain('BUILD_ENDED');

  await cli('archive bot');
  expect((await cli('run bot')).stderr).toContain('AGENT_ARCHIVED');
  await cli('restore bot');
  expect((await deploy('three', '--canary 10')).stdout).toContain('v3 is on trial');
});
