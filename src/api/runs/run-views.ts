import { Injectable } from '@nestjs/common';
import type { Caller } from '../../access/index.js';
import {
  isForPeople,
  maskCallbacks,
  RunStatus,
  StreamTokens,
  WaitKind,
  Waits,
  type Run,
} from '../../runs/index.js';

export interface WaitView {
  id: string;
  kind: WaitKind;
  signal: string | null;
  description: string | null;
  expiresAt: Date | null;
}

export type RunView = Pick<Run, 'id' | 'status' | 'session' | 'output' | 'error'> & {
  waits: WaitView[];
  streamPath: string;
};

/** A run as the routes give it. Each field means what it means in GraphQL. */
@Injectable()
export class RunViews {
  constructor(
    private readonly waits: Waits,
    private readonly tokens: StreamTokens,
  ) {}

  /** For a run that the caller has already been allowed to see. */
  async of(caller: Caller, run: Run): Promise<RunView> {
    const { id, status, session, output, error } = run;
    const pending = status === RunStatus.SUSPENDED ? await this.waits.pendingOf(run) : [];
    const waits = pending.map((wait) => ({
      id: wait.id,
      kind: wait.kind,
      signal: wait.kind === WaitKind.SIGNAL ? wait.subject : null,
      description: isForPeople(wait) ? wait.description : null,
      expiresAt: wait.expiresAt,
    }));
    const streamPath = this.tokens.pathFor(caller, run);
    return maskCallbacks({ id, status, session, output, error, waits, streamPath });
  }
}
