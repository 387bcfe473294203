import { Signals } from '../src/platform/index.js';
import { usePawl } from './support/pawl.js';
import { until } from './support/until.js';

const pawl = usePawl();

it('signals each job that is due to its own task, even within one transaction', async () => {
  const heard: string[] = [];
  for (const task of ['first', 'later', 'last'])
    pawl.get(Signals).watch(`task:${task}`, () => heard.push(task));
  await pawl.sql(
    `select pawl_queue.add_job('first'), pawl_queue.add_job('first'),
            pawl_queue.add_job('later', run_at => now() + interval '1 hour'), pawl_queue.add_job('last')`,
  );
  await until(() => heard.includes('last'));
  expect(heard).toEqual(['first', 'first', 'last']);
});
