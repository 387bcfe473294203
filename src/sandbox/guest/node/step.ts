import { whenEmitted } from './emit.js';
import { CallError } from './errors.js';
import { findLoss } from './json.js';
import { currentScope, runIn, Scope, shorten } from './places.js';
import { post } from './request.js';
import { Turn } from './turns.js';

/** Runs `fn` once in the whole run. A resumed run gets its value, which has to be JSON, from the journal. */
export async function step<Value>(name: string, fn: () => Value | Promise<Value>): Promise<Value> {
  const outer = currentScope();
  const occurrence = shorten([outer.name, name, outer.count(`step ${name}`)].join());
  const { status, text } = await post('/step/begin', JSON.stringify(name));
  const json = status === 201 ? await runIn(new Scope(occurrence, text), () => runStep(name, fn)) : text;
  await new Promise<void>((resolve) => new Turn(occurrence, { ms: 0, exact: true }, resolve).keepAlive());
  // The first run reads it back too, so that it sees what a replay will.
  return (json === '' ? undefined : JSON.parse(json)) as Value;
}

async function runStep(name: string, fn: () => unknown): Promise<string> {
  try {
    const value = await fn();
    const loss = value !== undefined && findLoss(value, `The value of step "${name}"`);
    if (loss) throw new CallError('NOT_JSON', loss);
    const json = JSON.stringify(value) ?? '';
    await whenEmitted();
    await post('/step/finish', json);
    return json;
  } catch (error) {
    await whenEmitted();
    await post('/step/fail', '');
    throw error;
  }
}
