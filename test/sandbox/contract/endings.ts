import type { TestPawl } from '../../support/pawl.js';
import { until } from '../../support/until.js';
import { scriptsOn } from './subject.js';

export function endings(pawl: TestPawl) {
  const { python } = scriptsOn(pawl);

  it('ends with its first process, whatever that left running', async () => {
    const run = await python('import subprocess as s\ns.Popen(["sleep", "600"], start_new_session=True)');
    expect(run.status).toBe('SUCCEEDED');
  });

  it('is killed if it says that it has ended, and goes on', async () => {
    const run = await python(
      `import time\npawl.output(1)\nos.write(3, b'{"type":"exit"}\\n')\ntime.sleep(600)`,
    );
    expect(run).toMatchObject({ status: 'SUCCEEDED', output: 1 });
  });

  it.each<Record<string, string>>([
    {
      'agent.py':
        'import signal\nsignal.signal(signal.SIGTERM, signal.SIG_IGN)\nprint("working")\nwhile True: pass',
    },
    { 'agent.ts': 'console.log("working"); for (;;);' },
  ])('comes with a cancel, after its log was read while it ran (%#)', async (files) => {
    const { run } = await (await pawl.deployed(files)).dispatch({});
    await until(async () => (await pawl.run(run.id)).logText.endsWith('\n'));
    await pawl.must('runCancel', { id: run.id });
    expect(await pawl.waitForRun(run.id)).toMatchObject({ status: 'CANCELLED', logText: 'working\n' });
  });
}
