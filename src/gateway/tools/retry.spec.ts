import { HttpError } from '../../platform/http/index.js';
import { pauseAfter, withRetries } from './retry.js';

const terms = (idempotent: boolean) => ({
  retry: { maxAttempts: 4, backoff: 'exponential' as const },
  idempotent,
  timeoutSeconds: 1,
});
const answer = (status: number, headers = {}) => ({ status, headers, body: Buffer.alloc(0) });

it('backs off until the last try', () => {
  expect([1, 2, 3, 4].map((tries) => pauseAfter(answer(503), tries, terms(true)))).toEqual([
    250,
    500,
    1000,
    null,
  ]);
  expect(pauseAfter(answer(404), 1, terms(true))).toBeNull();
});

it('waits as long as Retry-After says, or gives up if that is too long', () => {
  const now = vi.spyOn(Date, 'now').mockReturnValue(Date.parse('2027-01-02T00:00:00Z'));
  const pauses = ['7', 'Sat, 02 Jan 2027 00:00:30 GMT', 'Fri, 01 Jan 2027 00:00:00 GMT', '3600', 'soon'].map(
    (value) => pauseAfter(answer(429, { 'retry-after': value }), 1, terms(true)),
  );
  now.mockRestore();
  expect(pauses).toEqual([7000, 30_000, 0, null, 250]);
});

it('tries a side effect again only if it never left', () => {
  const outcomes = [
    new HttpError('UNREACHABLE', ''),
    new HttpError('CONNECTION_LOST', ''),
    new HttpError('EGRESS_DENIED', ''),
    answer(429),
  ];
  expect(outcomes.map((outcome) => pauseAfter(outcome, 1, terms(false)))).toEqual([250, null, null, null]);
});

it("does not count a wait of Pawl's own against the tool's time", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const exchange: any = { signal: new AbortController().signal };
  const cut: boolean[] = [];
  await withRetries(terms(true), exchange, async (each) => {
    vi.advanceTimersByTime(600);
    const waiting = each.offTheClock!(Promise.resolve());
    vi.advanceTimersByTime(5000);
    await waiting;
    for (const ms of [300, 200]) {
      vi.advanceTimersByTime(ms);
      cut.push(each.signal.aborted);
    }
    return answer(200);
  });
  expect(cut).toEqual([false, true]);
});
