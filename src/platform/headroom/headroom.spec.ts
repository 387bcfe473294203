import { totalmem } from 'node:os';
import { folderOf } from '../../../test/support/folders.js';
import { cgroupsOf } from './cgroup.js';
import { killGauge, memoryGauges } from './memory.js';
import { shareGauge } from './processors.js';

const tightest = (membership: string, files: Record<string, string>) =>
  memoryGauges(cgroupsOf('memory', membership, folderOf(files))).at(-1)!();

it("finds a limit on memory above its own cgroup, and counts the files' cache as free", () => {
  const files = {
    'pod/memory.max': '1000\n',
    'pod/memory.current': '990\n',
    'pod/memory.stat': 'anon 200\nshmem 90\ninactive_file 600\nactive_file 100\n',
    'pod/server/memory.max': 'max\n',
  };
  expect(tightest('0::/pod/server\n', files)).toEqual({ totalBytes: 1000, freeBytes: 710 });
});

it('finds it in a cgroup of the first version, of which a container is shown only its own', () => {
  const files = {
    'memory/memory.limit_in_bytes': '1000\n',
    'memory/memory.usage_in_bytes': '900\n',
    'memory/memory.stat': 'inactive_file 1\ntotal_inactive_file 300\ntotal_active_file 100\n',
  };
  expect(tightest('4:memory:/docker/abc\n0::/\n', files)).toEqual({ totalBytes: 1000, freeBytes: 500 });
});

it("takes the machine's memory where no cgroup limits it", () => {
  expect(tightest('0::/\n', { 'memory.max': 'max\n' }).totalBytes).toBe(totalmem());
});

it("counts the kernel's kills in its own cgroup, of either version", () => {
  const killsIn = (membership: string, files: Record<string, string>) =>
    killGauge(cgroupsOf('memory', membership, folderOf(files)))();
  expect(killsIn('0::/pod\n', { 'pod/memory.events': 'oom 9\noom_kill 3\noom_group_kill 1\n' })).toBe(3);
  expect(killsIn('4:memory:/\n', { 'memory/memory.oom_control': 'oom_kill_disable 0\noom_kill 5\n' })).toBe(
    5,
  );
});

it('sees an idle processor under a quota only while the quota is not used up, and once in a window', () => {
  let [now, usedMs] = [0, 0];
  const cgroup = (file: string) =>
    ({ 'cpu.max': '50000 100000\n', 'cpu.stat': `usage_usec ${usedMs * 1000}\n` })[file] ?? '';
  const gauge = shareGauge([cgroup], [cgroup], () => now);
  [now, usedMs] = [100, 50];
  expect(gauge(0)).toBe(false);
  [now, usedMs] = [200, 60];
  expect([gauge(1), gauge(0), gauge(0)]).toEqual([false, true, false]);
});
