import { Injectable } from '@nestjs/common';
import { emit } from './emit.js';
import { Members, type Member } from './member.js';

/** The table of members, by the name that follows `/sdk/`. */
@Injectable()
export class LiveMembers extends Members {
  private readonly table: Map<string, Member>;

  constructor() {
    super();
    this.table = new Map(
      Object.entries({
        emit,
      }),
    );
  }

  find(name: string): Member | undefined {
    return this.table.get(name);
  }
}
