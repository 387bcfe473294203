import { Injectable } from '@nestjs/common';
import { RunFiles, RunState } from '../../runs/index.js';
import { attach } from './attach.js';
import { emit } from './emit.js';
import { Members, type Member } from './member.js';
import { stateMembers } from './state.js';

/** The table of members, by the name that follows `/sdk/`. */
@Injectable()
export class LiveMembers extends Members {
  private readonly table: Map<string, Member>;

  constructor(state: RunState, files: RunFiles) {
    super();
    this.table = new Map(
      Object.entries({
        emit,
        attach: attach(files),
        ...stateMembers(state, 'state'),
        ...stateMembers(state, 'session'),
      }),
    );
  }

  find(name: string): Member | undefined {
    return this.table.get(name);
  }
}
