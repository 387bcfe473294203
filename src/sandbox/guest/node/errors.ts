/** An error that gives the run its own failure code when nothing catches it. */
export abstract class RunEnding extends Error {
  abstract readonly runCode: string;
}

/** A call that the gateway refused, that failed, or whose tool did not answer with a 2xx status. */
export class CallError extends RunEnding {
  override readonly name = 'CallError';
  readonly runCode: string;

  constructor(
    /** Such as NOT_GRANTED or APPROVAL_REJECTED. TOOL_ERROR comes with the tool's status and body. */
    readonly code: string,
    message: string,
    readonly status?: number,
    readonly body?: string,
  ) {
    super(`${code}: ${message}`);
    this.runCode = code === 'APPROVAL_REJECTED' || code === 'OUTCOME_UNKNOWN' ? code : 'AGENT_ERROR';
  }
}

/** The value cannot be the run's result as it is. */
export class OutputError extends RunEnding {
  override readonly name = 'OutputError';
  readonly runCode = 'OUTPUT_INVALID';
}
