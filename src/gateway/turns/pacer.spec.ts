import { Pacer } from './pacer.js';
import { Seat } from './seat.js';

const TIMER = { name: 'timer', ms: 0, ageMs: 0, exact: false };

describe('an answer to a call that arrived after the latest turn', () => {
  const after = (turn: Seat) => {
    const pacer = new Pacer(new AbortController().signal);
    pacer.noteGiven(turn);
    return pacer.mustWait(new Seat(2, pacer.given, {}));
  };

  it('goes at once if that turn was an answer', () => expect(after(new Seat(1, 0, {}))).toBe(false));

  it('waits if it was a timer, which the call may have crossed', () =>
    expect(after(new Seat('timer', 0, { timer: TIMER }))).toBe(true));
});

describe('a guest that is still at work when its time is up', () => {
  beforeEach(() => void vi.useFakeTimers({ toFake: ['performance'] }));
  afterEach(() => void vi.useRealTimers());

  async function restsInTime(processorMs: () => number) {
    const pacer = new Pacer(new AbortController().signal);
    let looks = 0;
    const isResting = async () => (vi.advanceTimersByTime(100), ++looks === 10);
    pacer.guest = { tell: () => undefined, isResting, processorMs };
    return pacer.settle('brief');
  }

  it('gets the next turn if it has been computing', async () =>
    expect(await restsInTime(() => performance.now())).toBe(false));

  it('is waited for if the machine has not let it run', async () =>
    expect(await restsInTime(() => 0)).toBe(true));

  it('gets the next turn if it only leaves a large answer unread', async () => {
    const pacer = new Pacer(new AbortController().signal);
    pacer.guest = { tell: () => undefined, isResting: async () => true, processorMs: () => 0 };
    const isReceiving = () => (vi.advanceTimersByTime(100), performance.now() < 5000);
    pacer.noteGiven(new Seat(1, 0, { caller: { isReceiving, onHangUp: () => undefined } }));
    expect(await pacer.settle('brief')).toBe(false);
  });
});
