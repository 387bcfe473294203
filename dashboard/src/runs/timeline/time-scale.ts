export type Stretch = [from: number, to: number];

export interface TimeScale {
  start: number;
  end: number;
  /** From 0 to 1. */
  placeOf: (time: number) => number;
  /** The stretches that are drawn shorter than they were. */
  folds: Stretch[];
}

const MIN_FOLD_MS = 2000;
/** How wide the folds are together, beside the rest. */
const FOLDS_SHARE = 0.3;

/** Time in which a run only waited is folded, or a night's wait for an approval would leave no room for its calls. */
export function timeScale([start, end]: Stretch, work: Stretch[], waits: Stretch[]): TimeScale {
  const idle = idleStretches(work, waits).filter(([from, to]) => to - from > MIN_FOLD_MS);
  const busyMs = idle.reduce((left, [from, to]) => left - (to - from), end - start);
  const foldMs = Math.max(busyMs * FOLDS_SHARE, 1) / idle.length;
  const folds = idle.filter(([from, to]) => to - from > foldMs);
  const drawn = (time: number): number => {
    let ms = time - start;
    for (const [from, to] of folds) {
      if (time <= from) break;
      ms -= (Math.min(time, to) - from) * (1 - foldMs / (to - from));
    }
    return ms;
  };
  const width = Math.max(drawn(end), 1);
  return { start, end, folds, placeOf: (time) => Math.min(Math.max(drawn(time) / width, 0), 1) };
}

function idleStretches(work: Stretch[], waits: Stretch[]): Stretch[] {
  if (waits.length === 0) return [];
  const edges = [work, waits]
    .flatMap((stretches, of) =>
      stretches.flatMap(([from, to]) => [
        { time: from, of, change: 1 },
        { time: to, of, change: -1 },
      ]),
    )
    .sort((a, b) => a.time - b.time);
  const idle: Stretch[] = [];
  let [working, waiting, since] = [0, 0, 0];
  for (const { time, of, change } of edges) {
    if (working === 0 && waiting > 0) idle.push([since, time]);
    if (of === 0) working += change;
    else waiting += change;
    since = time;
  }
  return idle;
}
