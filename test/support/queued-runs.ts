import { AttemptsService, Endings, failed, RunStatus } from '../../src/runs/index.js';
import type { TestPawl } from './pawl.js';

/** From now on no worker gets a run, so that the test decides when and how each one ends. */
export async function leaveRunsQueued(pawl: TestPawl) {
  await pawl.sql(`
    create function pawl.drop_turn() returns trigger language plpgsql as $$ begin return null; end $$`);
  await pawl.sql(`
    create trigger drop_turn before insert on pawl.turns
    for each row when (new.lane = 'runs') execute function pawl.drop_turn()`);
}

/** It succeeds, unless an error's code is given. */
export async function endRun(pawl: TestPawl, { id }: { id: string }, code?: string) {
  const attempts = pawl.get(AttemptsService);
  const ending = code
    ? failed(code, 'The test says so.')
    : ({ status: RunStatus.SUCCEEDED, output: 1 } as const);
  await pawl.get(Endings).finish((await attempts.claim(id))!, ending);
}
