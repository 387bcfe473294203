import { shiftsOfLines } from './shifts.js';

it('finds the same places on a worker that is held up meanwhile', () => {
  let now = Date.now();
  vi.spyOn(Date, 'now').mockImplementation(() => (now += 150));
  expect(shiftsOfLines('a()\nb()\nc()\n', 'c()\na()\nb()\n')).toEqual([
    [1, null],
    [2, -1],
    [4, null],
  ]);
});

it('gives up on a text whose lines have all moved', () => {
  const lines = Array.from({ length: 5000 }, (_, line) => `step${line}()\n`);
  expect(shiftsOfLines(lines.join(''), lines.toReversed().join(''))).toEqual([[1, null]]);
});
