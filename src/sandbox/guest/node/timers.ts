// Has the timers that the agent's own code sets wait for their turn. In a replay each asks for it as it is set, so that
// the gateway can bring it forward with the answers around it.
import { builtin } from './channel.js';
import { currentScope, ownerOfCallTo, placeOfCallTo } from './places.js';
import { tape } from './tape.js';
import { Turn } from './turns.js';

/** A place's later timers just fire, so that a heartbeat cannot fill the journal. */
const TURNS_PER_PLACE = 10_000;
const MAX_DELAY_MS = 2 ** 31 - 1;

const timers = builtin('node:timers');
const promises = builtin('node:timers/promises');
export const real = { ...timers, sleep: promises.setTimeout };
const realUptime = process.uptime.bind(process);

type Callback = (...args: unknown[]) => void;

/** By the timer, and by its number once somebody has asked for that. */
const withdrawals = new WeakMap<object, () => void>();
const byNumber = new Map<number, NodeJS.Timeout>();

/** Null when the timer is a package's, which fires as it always did. */
function nameOfTimerSetBy(callee: (...args: never[]) => unknown): string | null {
  if (!tape.opening || ownerOfCallTo(callee) !== 'agent') return null;
  const { name } = placeOfCallTo(callee);
  const count = currentScope().count(name);
  return count > TURNS_PER_PLACE ? null : `${name}.${count}`;
}

/** Node's own timer still says when it is due, and keeps the process alive. */
function setInTurn(name: string, repeats: boolean, callback: Callback, delay?: number): NodeJS.Timeout {
  const ms = Number(delay) >= 1 && Number(delay) <= MAX_DELAY_MS ? Number(delay) : 1;
  const step = currentScope().handle;
  let turn: Turn | undefined;
  let round = 0;
  let isSpent = false;
  let armedAt = 0;
  const fire = builtin('node:async_hooks').AsyncResource.bind(() => {
    turn = undefined;
    round++;
    if (repeats) arm();
    else if (!isDue) timer.unref();
    isSpent = !repeats;
    callback.call(timer);
  });
  // On a busy machine it is older than its delay when it asks, and its age tells whether it races an answer.
  const ask = (inMs: number): Turn =>
    (turn ??= new Turn(`${name}.${round}`, { ms: inMs, ageMs: (realUptime() - armedAt) * 1000, step }, fire));
  const arm = (): void => {
    armedAt = realUptime();
    if (tape.isReplaying && round < TURNS_PER_PLACE) ask(ms);
  };
  const withdraw = (): void => {
    turn?.withdraw();
    turn = undefined;
  };
  let isDue = false;
  const timer = (repeats ? real.setInterval : real.setTimeout)(() => {
    isDue = true;
    if (round >= TURNS_PER_PLACE) fire();
    else if (!isSpent && ask(0) && timer.hasRef()) turn?.keepAlive();
  }, delay);
  const [refresh, toNumber] = [timer.refresh.bind(timer), timer[Symbol.toPrimitive].bind(timer)];
  const close = (): NodeJS.Timeout => (clear(timer), timer);
  withdrawals.set(timer, withdraw);
  arm();
  return Object.assign(timer, {
    close,
    [Symbol.dispose]: close,
    [Symbol.toPrimitive]: () => (byNumber.set(toNumber(), timer), toNumber()),
    refresh() {
      if (!withdrawals.has(timer)) return timer;
      if (isSpent && !isDue) timer.ref();
      isSpent = isDue = false;
      withdraw();
      arm();
      return refresh();
    },
  });
}

function clear(given?: NodeJS.Timeout | string | number | null): void {
  const timer = typeof given === 'object' ? given : byNumber.get(Number(given));
  if (typeof given !== 'object') byNumber.delete(Number(given));
  if (timer) withdrawals.get(timer)?.();
  if (timer) withdrawals.delete(timer);
  real.clearTimeout(given ?? undefined);
}

export function patchTimers(): void {
  const setter = (set: typeof real.setInterval, repeats: boolean) =>
    function setTimer(callback: Callback, delay?: number, ...args: unknown[]): NodeJS.Timeout {
      const name = typeof callback === 'function' && nameOfTimerSetBy(setTimer);
      if (!name) return set(callback, delay, ...args);
      return setInTurn(
        name,
        repeats,
        function (this: unknown) {
          callback.apply(this, args);
        },
        delay,
      );
    };
  const replacements = {
    setTimeout: Object.assign(setter(real.setTimeout, false), {
      [Symbol.for('nodejs.util.promisify.custom')]: sleep,
    }),
    setInterval: setter(real.setInterval, true),
    clearTimeout: clear,
    clearInterval: clear,
  };
  Object.assign(globalThis, replacements);
  Object.assign(timers, replacements);
  Object.assign(promises, { setTimeout: sleep });
  patchAbortSignal();
}

function sleep(
  delay?: number,
  value?: unknown,
  options?: { ref?: boolean; signal?: AbortSignal },
): Promise<unknown> {
  const name = nameOfTimerSetBy(sleep);
  const signal = options?.signal;
  const isValid =
    typeof (delay ?? 0) === 'number' &&
    typeof (options ?? {}) === 'object' &&
    (signal === undefined || signal instanceof AbortSignal);
  if (!name || !isValid || signal?.aborted) return real.sleep(delay, value, options);
  return new Promise((resolve) => {
    const abort = (): void => {
      clear(timer);
      // It rejects at once, with Node's own error.
      resolve(real.sleep(delay, value, options));
    };
    const wake = (): void => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    };
    const timer = setInTurn(name, false, wake, delay);
    if (options?.ref === false) timer.unref();
    signal?.addEventListener('abort', abort, { once: true });
  });
}

function patchAbortSignal(): void {
  const realTimeout = AbortSignal.timeout.bind(AbortSignal);
  AbortSignal.timeout = function timeout(ms: number): AbortSignal {
    const name = Number.isInteger(ms) && ms >= 0 && ms <= MAX_DELAY_MS && nameOfTimerSetBy(timeout);
    if (!name) return realTimeout(ms);
    const controller = new AbortController();
    const abort = (): void =>
      controller.abort(new DOMException('The operation was aborted due to timeout', 'TimeoutError'));
    setInTurn(name, false, abort, ms).unref();
    return controller.signal;
  };
}
