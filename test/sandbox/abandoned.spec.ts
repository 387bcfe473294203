import { BubblewrapProcess } from '../../src/sandbox/bubblewrap/bubblewrap-process.js';
import { startPawl } from '../support/pawl.js';
import { until } from '../support/until.js';

// A worker that is killed as it starts bubblewrap is gone before that has asked to die with it.
it.each(['agent.ts', 'agent.py'])(
  'ends a cold sandbox of %s whose worker has hung up before its greeting',
  async (file) => {
    const pawl = await startPawl({ variables: { PAWL_WARM_MIB: '0' } });
    const agent = await pawl.deployed({ [file]: '"nothing"' });
    let hasEnded = false;
    vi.spyOn(BubblewrapProcess.prototype, 'greet').mockImplementationOnce(async function (
      this: BubblewrapProcess,
    ) {
      await this.proc;
      // It is frozen while the first listener is offered, and so never takes that.
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1000);
      this.child.disconnect();
      this.channel.destroy();
      await this.ended;
      hasEnded = true;
      throw new Error('Its worker is gone.');
    });
    await agent.dispatch();
    expect(await until(() => hasEnded)).toBe(true);
  },
);
