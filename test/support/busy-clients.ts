import pg from 'pg';

// pg 9 refuses a query on a connection that is still running another. pg 8 only warns, once, and of a third.
// The fault is noted rather than thrown, since whoever sent the query may catch that and try again.
const running = new WeakMap<pg.Client, object>();
const overlaps: string[] = [];
const { query } = pg.Client.prototype;

pg.Client.prototype.query = function (this: pg.Client, ...args: any[]) {
  if (running.has(this))
    overlaps.push(new Error(`Sent on a busy connection: ${args[0].text ?? args[0]}`).stack!);
  // A query that submits itself gives no promise, and reports its end in its own way.
  if (args[0].submit) return Reflect.apply(query, this, args);
  running.set(this, args);
  const done = () => void (running.get(this) === args && running.delete(this));
  const callback = args.at(-1);
  if (typeof callback !== 'function')
    return (Reflect.apply(query, this, args) as Promise<unknown>).finally(done);
  return Reflect.apply(
    query,
    this,
    args.with(-1, (...outcome: unknown[]) => (done(), callback(...outcome))),
  );
} as typeof query;

export const takeOverlaps = () => overlaps.splice(0);
