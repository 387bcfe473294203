import type { Fault, Json, JsonObject } from '../../platform/index.js';

/** Each takes another look at the whole object. */
const MAX_FIELDS = 200;
const WRONG_TYPE = /must be (string|number|integer|boolean|array|object|null)/;

/** What else a field's value may stand for, likeliest first. Undefined leaves the field out. */
export type Readings = (given: Json, name: string) => (Json | undefined)[];

/** A form, a flag or a URL has only text. Where a schema refuses that, it is read as the value that it spells. */
export async function fitText(
  given: JsonObject,
  check: (values: JsonObject) => Promise<Fault[]>,
  readingsOf: Readings,
): Promise<{ values: JsonObject; faults: Fault[] }> {
  let best = { values: given, faults: await check(given) };
  const tried = new Set<string>();
  while (tried.size < MAX_FIELDS) {
    const name = best.faults.map(fieldOf).find((each) => !tried.has(each));
    if (name === undefined) break;
    tried.add(name);
    if (!Object.hasOwn(given, name)) continue;
    const attempts = await Promise.all(
      readingsOf(given[name] ?? null, name).map(async (reading) => {
        const values = { ...best.values, [name]: reading ?? null };
        if (reading === undefined) delete values[name];
        const faults = await check(values);
        return { values, faults, own: faults.filter((fault) => fieldOf(fault) === name) };
      }),
    );
    // Failing that, "must be at most 9" says more than "must be integer".
    best =
      attempts.find(({ own }) => own.length === 0) ??
      attempts.find(({ own }) => !own.some(({ message }) => WRONG_TYPE.test(message))) ??
      best;
  }
  return best;
}

const fieldOf = ({ field = '' }: Fault): string => field.split('.', 1).join();
