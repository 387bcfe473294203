import { Injectable } from '@nestjs/common';
import { Callbacks, ChildRunsService, RunFiles, RunState } from '../../runs/index.js';
import { attach } from './attach.js';
import { result, start } from './children.js';
import { emit } from './emit.js';
import { Members, type Member } from './member.js';
import { stateMembers } from './state.js';
import { ask, callbackUrl, sleep, sleepUntil, wait } from './waiting.js';

/** The table of members, by the name that follows `/sdk/`. */
@Injectable()
export class LiveMembers extends Members {
  private readonly table: Map<string, Member>;

  constructor(state: RunState, files: RunFiles, callbacks: Callbacks, children: ChildRunsService) {
    super();
    this.table = new Map(
      Object.entries({
        emit,
        attach: attach(files),
        ...stateMembers(state, 'state'),
        ...stateMembers(state, 'session'),
        sleep,
        sleep_until: sleepUntil,
        wait,
        callback_url: callbackUrl(callbacks),
        ask,
        start: start(children),
        result: result(children),
      }),
    );
  }

  find(name: string): Member | undefined {
    return this.table.get(name);
  }
}
