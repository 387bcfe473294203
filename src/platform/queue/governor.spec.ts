import { Governor } from './governor.js';

function setUp() {
  const machine = { freeReserves: 10, hasIdleProcessor: false, kills: 0, nowMs: 0 };
  const governor = new Governor<{ owner: string }>(machine, () => machine.nowMs);
  const add = (count: number, owner = 'a') =>
    Array.from({ length: count }, () => ({ owner })).map((job) => (governor.add(job), job));
  return { machine, governor, add };
}

it('keeps a few places for other agents while the processors are busy, and takes more once one is idle', () => {
  const { machine, governor, add } = setUp();
  add(11);
  expect(governor.opening).toBe('all');
  add(1);
  expect(governor.opening).toBe('few');
  const [short] = add(4, 'b');
  expect(governor.opening).toBe('none');
  governor.remove(short!);
  expect(governor.opening).toBe('few');
  machine.hasIdleProcessor = true;
  add(1000);
  expect(governor.opening).toBe('all');
});

it('closes to crowds and then to all as memory runs out, but always takes one job', () => {
  const { machine, governor, add } = setUp();
  const openingAt = (freeReserves: number) => Object.assign(machine, { freeReserves }) && governor.opening;
  expect(openingAt(0)).toBe('all');
  add(1);
  expect([2, 1.9, 1.4].map(openingAt)).toEqual(['all', 'few', 'none']);
});

it('hands back the youngest of the largest crowd, never the oldest job, and does not take them straight again', () => {
  const { machine, governor, add } = setUp();
  const crowd = add(17);
  add(2, 'b');
  expect(governor.takeSurplus()).toEqual([]);
  Object.assign(machine, { freeReserves: 0.5, hasIdleProcessor: true });
  const shed = governor.takeSurplus();
  expect(shed.map((job) => crowd.indexOf(job))).toEqual([16, 15]);
  expect(governor.takeSurplus()).toEqual([]);

  machine.freeReserves = 10;
  for (const job of shed) governor.remove(job);
  expect(governor.opening).toBe('few');
  governor.remove(crowd[1]!);
  expect(governor.opening).toBe('all');

  machine.freeReserves = 0;
  for (; machine.nowMs < 10_000; machine.nowMs += 100) shed.push(...governor.takeSurplus());
  expect([shed.length, shed.includes(crowd[0]!)]).toEqual([17, false]);
});

it('takes jobs again once a shortage has passed, although none has ended, and later each time that it recurs', () => {
  const { machine, governor, add } = setUp();
  add(1);
  const secondsClosed = () => {
    add(1);
    machine.freeReserves = 0;
    for (const job of governor.takeSurplus()) governor.remove(job);
    machine.freeReserves = 10;
    let seconds = 0;
    for (; governor.opening !== 'all' && seconds < 100; seconds++) machine.nowMs += 1000;
    return seconds;
  };
  expect([secondsClosed(), secondsClosed(), secondsClosed()]).toEqual([6, 11, 21]);
  machine.nowMs += 3_600_000;
  expect(secondsClosed()).toBe(6);
});

it('excuses a failure if the kernel has killed since the job was taken, unless it is the oldest', () => {
  const { machine, governor, add } = setUp();
  const [oldest, killed] = add(2);
  expect(governor.excuse(killed!)).toBe(false);
  machine.kills++;
  const [later] = add(1);
  expect([oldest, later, killed].map((job) => governor.excuse(job!))).toEqual([false, false, true]);
  expect(governor.opening).toBe('few');
});

it('keeps its ceiling between two jobs that each need all of the memory, and forgets it after the last', () => {
  const { machine, governor, add } = setUp();
  const [first] = add(2);
  machine.freeReserves = 0;
  governor.takeSurplus();
  governor.remove(first!);
  machine.freeReserves = 10;
  const [second] = add(1);
  expect(governor.opening).toBe('few');
  governor.remove(second!);
  machine.nowMs += 3000;
  add(2);
  expect(governor.opening).toBe('all');
});
